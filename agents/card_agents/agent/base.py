"""The base class of agents, and `ask`, by which every loop gets an agent's moves."""

import copy
import functools
import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Protocol, SupportsIndex, runtime_checkable

import numpy as np

from card_agents.agent.loop_guard import LoopGuard, can_loop
from card_agents.agent.notes import leave_notes
from card_agents.agent.option_checks import check_same_spaces, warn_of_other_rules
from card_agents.agent.slots import Slots
from card_agents.agent.turn import Setting, Turn
from card_agents.agent.vector_envs import batches_in
from card_envs import Batch, Step
from card_envs.adapters.one_seat import OneSeatEnv
from card_envs.adapters.parallel import ParallelTableEnv
from card_envs.adapters.seats import WAIT
from card_envs.compiled import Array
from card_envs.engine.inputs import read_reply
from card_envs.engine.journal import UNKNOWN_PAST
from card_envs.engine.snapshot import forget_hidden
from card_envs.errors import IllegalActionError, InputError, InputTypeError
from card_envs.games import Game
from card_envs.options import Flag, Kind, Options


class Agent:
    """Base class of agents: chooses an action for each row of a `Turn`.

    `card_agents.load` makes one. To write your own, define `play`, and `start` if the agent must
    prepare. Your class need not inherit from this one.

    Args:
        game: The game that the agent plays, as in `Setting.game`.
        options: The game's options, as in `Setting.options`.
        seed: The seed of `random`.

    Attributes:
        name: What results and errors call the agent.
        random: A NumPy generator for the agent's own random choices.
        slow: Set it to True if one decision takes long. Evaluation then plays only a few games
            at a time.
        loop_guard: Whether the agent's masks leave out the moves that repeat a position.
        team_size: Above 1, the agent is a team, and takes that many neighbouring seats.
        shares_cards: Whether a team's members see each other's observations, as `Turn.partners`.
        reads_text: Set it to True to get `Turn.seen`, which holds the table talk too.
    """

    name = "agent"
    slow = False
    loop_guard = True
    team_size = 1
    shares_cards = False
    reads_text = False
    # The keyword arguments of a built-in agent, as in `search,nodes=5000`.
    settings: ClassVar[dict[str, Kind]] = {}
    has_memory = True  # Its moves may depend on its earlier turns in the episode.
    trained_with: Options | None = None
    # Makes a built-in agent again, from options and a seed.
    _remake: Callable[[Options, int], "Agent"] | None = None
    _needs_a_run = False  # Its name holds a folder, which may change or go.
    _takes_any_options = False
    _has_worlds = True
    _sees_true_cards = False

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        self.game, self.options, self.seed = game, options, seed
        self.random = np.random.default_rng(seed)

    def start(self, setting: Setting) -> None:
        """Prepare to play. It is called before the first turn, and whenever the setting changes.

        Args:
            setting: The game, its options, a seed, and how many slots of memory are needed.
        """

    def play(self, turn: Turn) -> Any:
        """Choose a move for each row of a turn. Every agent defines this method.

        Args:
            turn: The observations and masks of some decisions, with one row for each.

        Returns:
            One legal action for each row, or probabilities of the shape [rows, actions].
        """
        raise InputTypeError(f"the agent {self.name} needs a method play(turn)")

    def act(self, env: Any) -> Any:
        """Choose the next action in an environment, for the player whose turn it is.

        Args:
            env: An environment, a vector environment or a batch of card-envs, with any wrappers.

        Returns:
            What `env.step` takes: one action for a single environment, an array for many games,
            and a dict for a table of PettingZoo's Parallel API.

        Raises:
            InputError: The agent does not fit the game, or a single environment's game is over.
        """
        inner = getattr(env, "unwrapped", env)
        parts = self._batches_in(inner)
        if isinstance(inner, OneSeatEnv) and inner.is_waiting:
            return WAIT
        if not hasattr(inner, "num_envs"):
            _require_live(inner.batch)
            if isinstance(inner, ParallelTableEnv):
                return inner.joint_actions(self._act_in_all)
            return int(self._act_in_all(inner.batch, inner.batch.current())[0])
        actions = np.zeros(inner.num_envs, np.int64)
        for places, batch in parts:
            actions[places] = self._act_in_all(batch, batch.current())
        return actions

    def probabilities(self, env: Any) -> Array:
        """Tell how likely the agent is to choose each action, for the player whose turn it is.

        No game changes. An agent of your own is handed a turn, as it is by `act`.

        Args:
            env: What `act` takes.

        Returns:
            An array [actions] for a single environment, or [games, actions] for many games. The
            row of a finished game holds zeros.

        Raises:
            InputError: The agent gives only actions, as `heuristic` and `search` do. Or it does
                not fit the game, or a single environment's game is over.
        """
        inner = getattr(env, "unwrapped", env)
        parts, is_single = self._batches_in(inner), not hasattr(inner, "num_envs")
        found = np.zeros((1 if is_single else inner.num_envs, parts[0][1].num_actions))
        if isinstance(inner, OneSeatEnv) and inner.is_waiting:
            found[0, WAIT] = 1
        elif is_single:
            _require_live(inner.batch)
        for places, batch in parts:
            if (rows := np.flatnonzero(~batch.finished)).size:
                found[places[rows]] = self._probabilities_at(batch, rows)
        return found[0] if is_single else found

    def reseed(self, seed: int) -> None:
        """Start the agent's random choices again from a seed.

        Args:
            seed: The new seed. `start` is called again with it, before the next turn.
        """
        self.seed, self.random = seed, np.random.default_rng(seed)
        if len(self._memory_slots) <= 1:  # Its other environments would lose their memory.
            self._memory_slots.restart()

    def check_fit(self, batch: Batch) -> None:
        """Check that the agent can play the games of a batch, before their first move.

        Args:
            batch: The games.

        Raises:
            InputError: They are of another game, or have other observations or actions.
        """
        if batch.game != self.game:
            raise InputError(f"{self.name} plays {self.game.name}, not {batch.game.name}")
        if batch.options != self.options:
            check_same_spaces(self.name, self.game, self.options, batch.options)
            if self._remake is None:
                warn_if_unfit(self, batch.options)
        if self.reads_text:
            batch.keep_journal()

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A built-in agent pickles as its name, options and generator, so its class may change."""
        if self._remake is None or self._needs_a_run:
            return super().__reduce_ex__(protocol)
        state = {name: getattr(self, name) for name in ("name", "slow", "loop_guard", "random")}
        return self._remake, (self.options, self.seed), state

    def __getstate__(self) -> dict[str, Any]:
        """Only an agent with memory takes along what it has cached, such as its batches."""
        left_out = {"_twins", "_guard"}
        if not self.has_memory:
            for name in vars(self):
                if isinstance(getattr(type(self), name, None), functools.cached_property):
                    left_out.add(name)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def __copy__(self) -> "Agent":
        other = object.__new__(type(self))
        vars(other).update(self.__getstate__())
        return other

    @property
    def _has_start(self) -> bool:
        """An agent without `start` keeps its memory when the setting changes."""
        return type(self).start is not Agent.start

    @functools.cached_property
    def _memory_slots(self) -> Slots:
        return Slots()

    @functools.cached_property
    def _guard(self) -> LoopGuard:
        return LoopGuard()

    @functools.cached_property
    def _twins(self) -> dict[Options, "Agent"]:
        return {}

    def _batches_in(self, env: Any) -> list[tuple[Array, Batch]]:
        parts = batches_in(env)
        for _, batch in parts:
            had_journal = batch.journal is not None
            self.check_fit(batch)
            # A single environment knows the moves from before it first met this agent.
            if batch.journal and not had_journal and hasattr(env, "information_state"):
                seats = range(batch.num_players)
                batch.journal.lines[0] = [env.information_state(seat) for seat in seats]
        return parts

    def _act_in_all(self, batch: Batch, step: Step) -> Array:
        actions = np.zeros(batch.num_envs, np.int64)
        if (rows := np.flatnonzero(~batch.finished)).size:
            actions[rows] = ask(self, batch, step, rows)[0]
        return actions

    def _probabilities_at(self, batch: Batch, rows: Array) -> Array:
        step = batch.current()
        found = probabilities_at(self, batch, step, rows)
        if found is None:
            found = ask(self, batch, step, rows, with_probabilities=True)[1]
        if found is None:
            raise InputError(f"{self.name} gives actions, and cannot tell their probabilities")
        return found

    def _reply(
        self,
        batch: Batch,
        step: Step,
        rows: Array,
        with_probabilities: bool = False,
        member: int | None = None,
    ) -> tuple[Array, Array | None]:
        """One turn, before the actions are checked. A one-seat environment checks them itself."""
        agent = adapted(self, batch.options)
        turn = _turn_for(agent, batch, step, rows, member)
        known = probabilities_of(agent, turn) if with_probabilities else None
        reply = agent.play(turn)
        actions, given = read_reply(agent.name, reply, step.action_mask[rows], agent.random)
        if turn._notes or batch.journal:
            seats = dict(zip(rows.tolist(), step.player[rows].tolist(), strict=True))
            leave_notes(batch, seats, {rows.item(row): note for row, note in turn._notes.items()})
        return actions, given if with_probabilities and given is not None else known


class Policy(Agent):
    """An agent that reads only a turn's observations and masks, and remembers nothing."""

    has_memory = False
    _has_worlds = False  # Resampling would cost more than deciding.


@runtime_checkable
class TellsProbabilities(Protocol):
    """One of our agents whose `play` gives actions, and which knows how likely each action is."""

    def probabilities_in(self, turn: Turn) -> Array | None:
        """[rows, actions]. It changes nothing that `play` does."""


def probabilities_of(agent: Agent, turn: Turn) -> Array | None:
    """The probabilities in a turn, if the agent can tell them without playing."""
    return agent.probabilities_in(turn) if isinstance(agent, TellsProbabilities) else None


def probabilities_at(agent: Agent, batch: Batch, step: Step, rows: Array) -> Array | None:
    """`probabilities_of` for these live games of a batch."""
    agent = adapted(agent, batch.options)
    if not isinstance(agent, TellsProbabilities):
        return None
    return agent.probabilities_in(_turn_for(agent, batch, step, rows))


def ask(
    agent: Agent, batch: Batch, step: Step, rows: Array, with_probabilities: bool = False
) -> tuple[Array, Array | None]:
    """Give an agent one turn in these live games of a batch, whose latest step is `step`.

    The result is its legal actions and, if they are wanted and known, their probabilities.
    """
    actions, probabilities = agent._reply(batch, step, rows, with_probabilities)
    if (outside := actions[(actions < 0) | (actions >= batch.num_actions)]).size:
        raise InputError(
            f"action {outside[0]} of {agent.name} is outside the action space, "
            f"0 to {batch.num_actions - 1}"
        )
    if (masked := actions[step.action_mask[rows, actions] == 0]).size:
        raise IllegalActionError(
            f"action {masked[0]} is masked, and {agent.name} has chosen it: "
            "an agent must choose one whose entry in the mask is 1"
        )
    return actions, probabilities


def adapted(agent: Agent, options: Options) -> Agent:
    """The agent as if it had been loaded with these options. The two share one generator."""
    if agent._remake is None or options is agent.options or options == agent.options:
        return agent
    if (twin := agent._twins.get(options)) is None:
        twin = agent._twins[options] = agent._remake(options, agent.seed)
        twin._remake = agent._remake
    if twin.random is not agent.random:
        twin.reseed(agent.seed)
    twin.name, twin.loop_guard, twin.random = agent.name, agent.loop_guard, agent.random
    return twin


def with_loop_guard(agent: Agent, switch: bool | None) -> Agent:
    """A copy of the agent with its loop guard on or off. For None, the agent itself."""
    if switch is None or Flag().check("loop_guard", switch) == agent.loop_guard:
        return agent
    other = copy.copy(agent)
    other.loop_guard = bool(switch)
    return other


def warn_if_unfit(agent: Agent, options: Options) -> None:
    """Warn if these options change the rules, and the agent has no way to learn of that."""
    if agent.trained_with is not None:
        warn_of_other_rules(f"{agent.name} was trained with", agent.trained_with, options)
    elif not (agent._takes_any_options or agent._has_start):
        warn_of_other_rules(f"{agent.name} was made for", agent.options, options)


def _require_live(batch: Batch) -> None:
    if batch.finished[0]:
        raise InputError("the game is over, so there is no action to choose")


def _start(agent: Agent, setting: Setting, batch: Batch) -> None:
    slots = agent._memory_slots
    if slots.is_in_mid_game_beside(batch):
        warnings.warn(
            f"{agent.name} starts anew, and so forgets its games under way in another "
            "environment. Give each environment an object of its own",
            stacklevel=2,
        )
    slots.forget()
    try:
        agent.start(setting)
    except BaseException:
        slots.restart()
        raise


def _partners(team: Agent, batch: Batch, step: Step, rows: Array, member: int) -> Array:
    """What the other members see, from the next one round the team."""
    first, size = step.player.astype(np.int64) - member, team.team_size
    seats = ((first + (member + places) % size) % batch.num_players for places in range(1, size))
    return np.stack([batch.observe(each)[rows] for each in seats], axis=1)


def _seen_by_players(batch: Batch, step: Step, rows: Array) -> list[list[str]]:
    if batch.journal is None:  # A compiled trainer steps these games.
        return [[UNKNOWN_PAST] for _ in rows]
    return [batch.journal.lines[row][step.player[row]].copy() for row in rows.tolist()]


def _turn_for(
    agent: Agent, batch: Batch, step: Step, rows: Array, member: int | None = None
) -> Turn:
    if agent.team_size > 1 and member is None:  # Its neighbours here may be anyone.
        raise InputError(
            f"{agent.name} is a team of {agent.team_size}, and only an evaluation or the bluffing "
            "lab can seat a team"
        )
    if (setting := agent._memory_slots.changed_setting(batch, agent.seed)) and agent._has_start:
        _start(agent, setting, batch)
    slots, first = agent._memory_slots.visit(batch, rows, step.player[rows])
    observations, masks = step.observation[rows], step.action_mask[rows]
    snapshot = batch.snapshot_of(rows) if agent._has_worlds else None
    if snapshot is not None and not agent._sees_true_cards:
        forget_hidden(snapshot)
    seen = _seen_by_players(batch, step, rows) if agent.reads_text and agent._has_worlds else None
    if member is not None:
        partners = _partners(agent, batch, step, rows, member) if agent.shares_cards else None
        return Turn(observations, masks, slots, first, snapshot, None, member, partners, seen)
    if not (agent.loop_guard and can_loop(batch.options)):
        return Turn(observations, masks, slots, first, snapshot, _seen=seen)
    allowed = agent._guard.allowed(batch, rows, slots, masks)
    return Turn(observations, allowed, slots, first, snapshot, masks, _seen=seen)
