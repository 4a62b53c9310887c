"""What every agent is."""

import copy
import functools
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from card_agents.fit import check_same_spaces, warn_of_other_rules
from card_agents.loop_guard import LoopGuard, can_loop
from card_agents.turn import Setting, Slots, Turn
from card_agents.vector_envs import mirrors_of
from card_envs import Batch, Snapshot, Step
from card_envs.adapters.one_seat import OneSeatEnv
from card_envs.adapters.parallel import ParallelTableEnv
from card_envs.adapters.seats import WAIT
from card_envs.compiled import Array
from card_envs.engine.inputs import read_reply, read_whole_numbers
from card_envs.engine.single import BatchOfOne
from card_envs.engine.snapshot import forget_hidden
from card_envs.errors import IllegalActionError, InputError, InputTypeError
from card_envs.games import Game
from card_envs.options import Flag, Kind, Options


class Agent:
    """A player of one game under given options. `card_agents.load` makes one.

    A subclass has `play`, which is handed a turn. One that has `choose` instead is handed the
    batch itself, and is trusted with it.
    """

    # The keyword arguments that a subclass takes, as in `search,nodes=5000`.
    settings: ClassVar[dict[str, Kind]] = {}
    slow = False  # A game costs so much that evaluation deals only a few at a time.
    name = "agent"
    loop_guard = True  # Its masks leave out what `no_repeat` would.
    # Makes the same agent from other options and a seed, where we know how.
    _remake: Callable[[Options, int], "Agent"] | None = None
    _has_worlds = True

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        self.game, self.options, self.seed = game, options, seed
        self.random = np.random.default_rng(seed)

    def __getstate__(self) -> dict[str, Any]:
        """Only an agent with memory takes along the batches that it plays in."""
        left_out = ("_twins",) if self.has_memory else ("_twins", "_memory_slots")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    @functools.cached_property
    def has_memory(self) -> bool:
        """Whether its moves may depend on its earlier turns in the episode."""
        return type(self).choose is Agent.choose

    def start(self, setting: Setting) -> None:
        """Called before the first turn, and again whenever the setting changes."""

    def play(self, turn: Turn) -> Any:
        """An action for each row, or probabilities [rows, actions]."""
        raise InputTypeError(f"the agent {self.name} has no play(turn)")

    def probabilities_in(self, turn: Turn) -> Array | None:
        """For an agent whose `play` gives actions: how likely each was, if it can tell."""
        return None

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        """A legal action for each of these live games of the batch, whose latest step is given."""
        return _play(self, batch, step, rows, with_probabilities=False)[0]

    def probabilities(self, batch: Batch, step: Step, rows: Array) -> Array | None:
        """Each action's probability in these games, [rows, actions], if the agent can tell.

        It is asked before `choose`, and changes nothing that `choose` does.
        """
        if type(self).probabilities_in is Agent.probabilities_in:
            return None
        agent = adapted(self, batch.options)
        return agent.probabilities_in(_turn_for(agent, batch, step, rows))

    def reseed(self, seed: int) -> None:
        self.seed, self.random = seed, np.random.default_rng(seed)
        if len(self._memory_slots) <= 1:  # Its other environments would lose their memory.
            self._memory_slots.restart()

    @property
    def _has_start(self) -> bool:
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

    def _meet(self, options: Options) -> None:
        """It is to play under other options than its own, and cannot be made anew for them."""
        if not self._has_start:
            warn_of_other_rules(f"{self.name} was made for", self.options, options)

    def _snapshot_for(self, batch: Batch, rows: Array) -> Snapshot | None:
        """What the agent's turn holds of these games."""
        if not self._has_worlds:
            return None
        snapshot = batch.snapshot_of(rows)
        forget_hidden(snapshot)
        return snapshot

    def check_fit(self, batch: Batch) -> None:
        """Refuse games whose spaces are not the agent's."""
        if batch.game != self.game:
            raise InputError(f"{self.name} plays {self.game.name}, not {batch.game.name}")
        if batch.options != self.options:
            check_same_spaces(self.name, self.game, self.options, batch.options)
            if self._remake is None:
                self._meet(batch.options)

    def act(self, env: Any) -> Any:
        """An action for a single environment, an array for many, a dict for a Parallel table."""
        inner = getattr(env, "unwrapped", env)
        batch = inner if isinstance(inner, Batch) else getattr(inner, "batch", None)
        if not isinstance(batch, Batch):
            mirrors = mirrors_of(inner)
            actions = np.zeros(inner.num_envs, np.int64)
            for places, mirror in mirrors:
                self.check_fit(mirror)
                actions[places] = self._choose_everywhere(mirror, mirror.current())
            return actions
        self.check_fit(batch)
        single = isinstance(batch, BatchOfOne) or not hasattr(inner, "num_envs")
        if isinstance(inner, OneSeatEnv) and inner._table._unplayed[0]:
            return WAIT
        if single and batch.finished[0]:
            raise InputError("the game is over, so there is no action to choose")
        if isinstance(inner, ParallelTableEnv):
            return inner.joint_actions(self._choose_everywhere)
        actions = self._choose_everywhere(batch, batch.current())
        return int(actions[0]) if single else actions

    def _choose_everywhere(self, batch: Batch, step: Step) -> Array:
        actions = np.zeros(batch.num_envs, np.int64)
        if (rows := np.flatnonzero(~batch.finished)).size:
            actions[rows] = ask(self, batch, step, rows, with_probabilities=False)[0]
        return actions


class Policy(Agent, ABC):
    """An agent that decides by observations and masks alone."""

    has_memory = False
    _has_worlds = False  # Resampling would cost more than deciding.

    @abstractmethod
    def decide(self, observations: Array, masks: Array) -> Any:
        """A legal action for each row."""

    def weigh(self, observations: Array, masks: Array) -> Array | None:
        """Each action's probability in each row, if the policy can tell."""
        return None

    def play(self, turn: Turn) -> Any:
        return self.decide(turn.observations, turn.masks)

    def probabilities_in(self, turn: Turn) -> Array | None:
        return self.weigh(turn.observations, turn.masks)


def adapted(agent: Agent, options: Options) -> Agent:
    """The agent as if it had been loaded with these options. The two share their chance."""
    if agent._remake is None or options is agent.options or options == agent.options:
        return agent
    if (twin := agent._twins.get(options)) is None:
        twin = agent._twins[options] = agent._remake(options, agent.seed)
        twin._remake = agent._remake
    twin.name, twin.loop_guard = agent.name, agent.loop_guard
    twin.seed, twin.random = agent.seed, agent.random
    return twin


def with_loop_guard(agent: Agent, switch: bool | None) -> Agent:
    """The agent with its guard on or off; for None, as it is. The one given stays unchanged."""
    if switch is None or Flag().check("loop_guard", switch) == agent.loop_guard:
        return agent
    other = copy.copy(agent)
    other.loop_guard = bool(switch)
    return other


def ask(
    agent: Agent, batch: Batch, step: Step, rows: Array, with_probabilities: bool
) -> tuple[Array, Array | None]:
    """An agent's actions and, if wanted and known, their probabilities. It has one turn."""
    kind = type(agent)
    is_plain = kind.choose is Agent.choose and kind.probabilities is Agent.probabilities
    answer = _play if is_plain else _choose
    reply, probabilities = answer(agent, batch, step, rows, with_probabilities)
    actions = read_whole_numbers(f"the actions of {agent.name}", reply, len(rows))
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


def _choose(
    agent: Agent, batch: Batch, step: Step, rows: Array, with_probabilities: bool
) -> tuple[Array, Array | None]:
    if _is_guarded(agent, batch):
        masks = step.action_mask.copy()
        slots = agent._memory_slots.of(batch, rows)
        masks[rows] = agent._guard.allowed(batch, rows, slots, masks[rows])
        step = step._replace(action_mask=masks)
    probabilities = agent.probabilities(batch, step, rows) if with_probabilities else None
    return agent.choose(batch, step, rows), probabilities


def _play(
    agent: Agent, batch: Batch, step: Step, rows: Array, with_probabilities: bool
) -> tuple[Array, Array | None]:
    agent = adapted(agent, batch.options)
    turn = _turn_for(agent, batch, step, rows)
    known = agent.probabilities_in(turn) if with_probabilities else None
    actions, given = read_reply(agent.name, agent.play(turn), step.action_mask[rows], agent.random)
    return actions, given if with_probabilities and given is not None else known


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


def _turn_for(agent: Agent, batch: Batch, step: Step, rows: Array) -> Turn:
    rows = read_whole_numbers("rows", rows, len(rows))
    if (setting := agent._memory_slots.changed_setting(batch, agent.seed)) and agent._has_start:
        _start(agent, setting, batch)
    slots, first = agent._memory_slots.visit(batch, rows, step.player[rows])
    observations, masks = step.observation[rows], step.action_mask[rows]
    snapshot = agent._snapshot_for(batch, rows)
    if not _is_guarded(agent, batch):
        return Turn(observations, masks, slots, first, snapshot)
    allowed = agent._guard.allowed(batch, rows, slots, masks)
    return Turn(observations, allowed, slots, first, snapshot, masks)


def _is_guarded(agent: Agent, batch: Batch) -> bool:
    return agent.loop_guard and can_loop(batch.options)
