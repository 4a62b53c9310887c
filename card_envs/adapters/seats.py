"""One learning seat in each game of a batch. Opponents play the others, all games at once."""

import functools
import inspect
from collections.abc import Sequence
from importlib import metadata
from typing import Any, NamedTuple

import numpy as np

from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.arguments import refuse_batch_arguments
from card_envs.engine.batch import Batch, Step
from card_envs.engine.transcript import Transcript
from card_envs.errors import InputError, InputTypeError, ResetNeededError
from card_envs.options import Number

WAIT = 0  # The learner's only action in a game that has ended before its first turn.
LEARNER = -1  # In a seating, where each other seat has its opponent's index in the list.
WEIGHT = Number(0, 10**6)


class SeatStep(NamedTuple):
    """The learner's side of each game, at its turn or at the end."""

    observation: Array
    action_mask: Array
    rewards: Array  # All that the learner got since its last action.
    terminated: Array
    truncated: Array
    won: Array
    illegal: Array


def read_weights(weights: Any, opponents: int) -> Array:
    """The probability of each of this many opponents, from their weights."""
    if not isinstance(weights, list | tuple) and np.ndim(weights) != 1:
        raise InputTypeError(f"opponent_weights must be a list of numbers, not {weights!r:.60}")
    if len(weights) != opponents:
        raise InputError(
            "opponent_weights must have one number for each opponent, "
            f"so {opponents} and not {len(weights)}"
        )
    checked = np.array([WEIGHT.check("each of opponent_weights", each) for each in weights])
    if opponents and not checked.any():
        raise InputError("opponent_weights must have a number above 0")
    return np.asarray(checked / checked.sum())


def plays_turns(thing: Any) -> bool:
    """Whether it has `play(turn)`, and not some other method of that name."""
    try:
        inspect.signature(thing.play).bind(None)
    except (AttributeError, TypeError):
        return False
    return True


def _is_ready(opponent: Any) -> bool:
    """Whether it needs no loading: random play, a loaded agent or a plain function."""
    if isinstance(opponent, type):
        return False
    is_function = callable(opponent) and not (hasattr(opponent, "predict") or plays_turns(opponent))
    return opponent is None or is_function or _is_agent(opponent)


def _is_agent(opponent: Any) -> bool:
    """Whether it is a `card_agents.Agent`, a class that this package may not import."""
    return hasattr(opponent, "check_fit")


@functools.cache
def _agent_loader() -> Any:
    """`card_agents.load`, which comes as a plug-in because the agents import this package."""
    for entry_point in metadata.entry_points(group="card_envs.agents", name="load"):
        return entry_point.load()
    raise ImportError("card-envs was installed without its agents' entry point: install it again")


class OneSeat:
    """An opponent is whatever `card_agents.load` takes or gives, or None for random play.

    Given a list, each game draws one of them for each other seat, by their weights if it has any.
    """

    _probabilities: Array | None = None  # Of the opponents, if they have weights.
    tells_who_plays = True  # If not, a seating has 0 for every opponent.
    _own_agents: Sequence[Any] = ()  # Those that were loaded here, and so follow our seed.
    _transcript: Transcript | None = None  # Kept only for a batch of one.

    def __init__(
        self,
        game: str,
        num_envs: int,
        opponents: Any,
        opponent_weights: Any = None,
        illegal: str = "lenient",
        **options: Any,
    ) -> None:
        refuse_batch_arguments(options, allowed=("num_threads",))
        self.batch = Batch(game, num_envs, autoreset=False, copy=False, illegal=illegal, **options)
        self._games = np.arange(self.batch.num_envs)
        self.seats = np.zeros_like(self._games)
        self._owed = np.zeros(self.batch.num_envs)
        self._random = np.random.default_rng()
        self._playing = np.zeros((self.batch.num_envs, self.batch.num_players), np.int64)
        self._restart_rotation()
        self.set_opponents(opponents, opponent_weights)

    def set_opponents(self, opponents: Any, weights: Any = None) -> None:
        """Change the opponents, also in the games that are under way."""
        listed = isinstance(opponents, Sequence) and not isinstance(opponents, str)
        given = list(opponents) if listed else [opponents]
        if not given:
            raise InputError("the list of opponents is empty")
        probabilities = None if weights is None else read_weights(weights, len(given))
        pool = [each if _is_ready(each) else self._loaded(each) for each in given]
        for opponent in pool:
            if _is_agent(opponent):
                opponent.check_fit(self.batch)
        self._opponents: list[Any] = pool
        self._own_agents = [new for new, old in zip(pool, given, strict=True) if new is not old]
        self._probabilities = probabilities
        if probabilities is None:
            self._playing %= len(pool)
        else:  # Or one of weight 0 might take over a seat.
            self._playing = self._draw_opponents(len(self._games))

    def seatings(self) -> Array:
        """[games, seats]: `LEARNER`, or the index of the seat's opponent. The array is new."""
        seatings = self._playing * self.tells_who_plays
        seatings[self._games, self.seats] = LEARNER
        return seatings

    def _draw_opponents(self, games: int) -> Array:
        shape = games, self.batch.num_players
        if self._probabilities is None:
            return self._random.integers(len(self._opponents), size=shape)
        return self._random.choice(len(self._opponents), shape, p=self._probabilities)

    def _loaded(self, opponent: Any) -> Any:
        return _agent_loader()(
            opponent, self.batch.game.name, self._new_seed(), **self.batch.options.as_dict()
        )

    def _new_seed(self) -> int:
        """It leaves the generator's own stream as it is."""
        return int(self._random.spawn(1)[0].integers(2**32))

    def reset(
        self,
        seed: Any = None,
        deals: Any = None,
        where: Any = None,
        carry_on: bool = False,
        positions: Any = None,
    ) -> SeatStep:
        """Deal, and play on to the learner's turn. A game that ends before it has one step, `WAIT`.

        A seed also starts the seats and the opponents anew, unless they are to `carry_on`.
        """
        fresh = self.batch._chosen(where)
        is_first = not self.batch._dealt  # Chance is drawn only now, so that copies differ.
        step = self.batch.reset(seed, deals, where, positions=positions)
        if seed is not None or is_first:
            self._reseed(seed, fresh, carry_on)
        self.seats[fresh] = (self.seats[fresh] + 1) % self.batch.num_players
        if len(self._games) == 1 and fresh[0]:
            self._transcript = Transcript(self.batch)
        self._owed[fresh] = 0
        self._playing[fresh] = self._draw_opponents(int(fresh.sum()))
        step = self._play_opponents(step)
        self._unplayed[fresh] = (step.terminated | step.truncated)[fresh]
        return self._seat_step(step, np.zeros(len(fresh)), np.zeros(len(fresh), bool))

    def step(self, actions: Any, where: Array | None = None) -> SeatStep:
        if self._unplayed.any():
            step, illegal = self._move_or_wait(actions, where)
        else:
            step = self._move(actions, where)
            illegal = step.illegal.copy()
        self._owed += step.rewards[self._games, self.seats]
        step = self._play_opponents(step)
        rewards, self._owed = self._owed, np.zeros_like(self._owed)
        return self._seat_step(step, rewards, illegal)

    def current_masks(self) -> Array:
        return self._with_waits(self.batch.current().action_mask)

    def seen_by(self, seat: int) -> list[str]:
        """All that a seat has seen of the game of a batch of one."""
        if self._transcript is None:
            raise ResetNeededError("no game has been followed from its deal: call reset() first")
        return self._transcript.seen_by(seat)

    def _move(self, actions: Any, where: Array | None = None) -> Step:
        step = self.batch.step(actions, where)
        if self._transcript is not None:
            self._transcript.add(step)
        return step

    @functools.cached_property
    def _unplayed(self) -> Array:
        """The games that ended before the learner's turn, and have not had their one step."""
        return np.zeros(len(self._games), bool)

    def _move_or_wait(self, actions: Any, where: Array | None) -> tuple[Step, Array]:
        """The step, and which actions were masked. The batch ignores those of finished games."""
        actions = inputs.read_whole_numbers("actions", actions, len(self._games))
        waiting = self._unplayed & self.batch._chosen(where)
        inputs.require_in_space(actions[waiting], self.batch.num_actions)
        if (masked := waiting & (actions != WAIT)).any():
            self.batch.meet_masked(int(actions[masked][0]), int(masked.argmax()))
        step = self.batch.current() if self.batch.finished.all() else self._move(actions, where)
        self._unplayed[waiting] = False
        return step, step.illegal | masked

    def _with_waits(self, masks: Array) -> Array:
        masks[self._unplayed] = np.arange(self.batch.num_actions) == WAIT
        return masks

    def _reseed(self, seed: Any, fresh: Array, carry_on: bool) -> None:
        if np.ndim(seed):
            seed = [each for each in seed if each is not None] or None
        self._random = np.random.default_rng(seed)
        if carry_on:
            return
        self._restart_rotation(fresh)
        if fresh.all():  # Or they would forget the games that go on.
            for agent in self._own_agents:
                agent.reseed(self._new_seed())

    def _restart_rotation(self, rows: Array | slice = slice(None)) -> None:
        self.seats[rows] = (self._games[rows] - 1) % self.batch.num_players

    def _play_opponents(self, step: Step) -> Step:
        while (waiting := (step.player != self.seats) & ~step.terminated & ~step.truncated).any():
            actions = self.batch.sample_actions()
            to_act = self._playing[self._games, step.player]
            for number in np.unique(to_act[waiting]):
                if (opponent := self._opponents[number]) is not None:
                    rows = np.flatnonzero(waiting & (to_act == number))
                    actions[rows] = self._ask(opponent, step, rows)
            step = self._move(actions, waiting)
            self._owed += step.rewards[self._games, self.seats]
        return step

    def _ask(self, opponent: Any, step: Step, rows: Array) -> Array:
        if _is_agent(opponent):
            actions: Array = opponent._reply(self.batch, step, rows)[0]
            return actions
        reply = opponent(step.observation[rows], step.action_mask[rows])
        return inputs.read_reply("an opponent", reply, step.action_mask[rows], self._random)[0]

    def _seat_step(self, step: Step, rewards: Array, illegal: Array) -> SeatStep:
        # At a game's end the player in the step may be another seat.
        mine = (step.player == self.seats).all()
        is_told = ~self._unplayed  # Such a game's ending comes with its step.
        return SeatStep(
            step.observation.copy() if mine else self.batch.observe(self.seats),
            self._with_waits(step.action_mask.copy()),
            rewards,
            step.terminated & is_told,
            step.truncated & is_told,
            step.won.reshape(len(self._games), -1)[self._games, self.seats] & is_told,
            illegal,
        )
