"""Many games of one kind, stepped together."""

import secrets
import threading
import warnings
from copy import deepcopy
from typing import Any

import numpy as np

from card_envs.cards import members
from card_envs.compiled import Array, aligned, entry_point
from card_envs.compiled.records import converted, taken
from card_envs.engine import history, inputs, loops, slots
from card_envs.engine.journal import Journal
from card_envs.engine.locks import give_lock, locked
from card_envs.engine.outputs import Recycler, Sizes, Step
from card_envs.engine.sim import LIVE
from card_envs.engine.snapshot import Snapshot, fitted, read_only
from card_envs.engine.starts import NO_ROWS, Starts, read_given, read_pool
from card_envs.engine.threads import MOST_THREADS, NO_GATE, share
from card_envs.errors import (
    DealOverError,
    IllegalActionError,
    IllegalActionWarning,
    InputError,
    ResetNeededError,
)
from card_envs.games import find_preset
from card_envs.games.shared.base import MOST_KINDS
from card_envs.layout import Layout
from card_envs.options import Flag, OneOf, Whole

__all__ = ["NUM_ENVS", "Batch", "NextStepBatch", "Snapshot", "Step", "make_batch"]

NUM_ENVS = Whole(1, 2**20)
# A history starts with room for so many positions, and with fewer in a large batch.
_FIRST_HISTORY, _LEAST_HISTORY, _FIRST_POSITIONS_IN_ALL = 1024, 16, 2**17
_TRIED_AT_ONCE = 4096


class Batch:
    """Many games of one kind, with the same options, that are stepped together.

    Args:
        game: A game's name, such as `"golf"`, or an environment id.
        num_envs: The number of games, from 1 to 1,048,576.
        seed: A whole number, or a list with a number or None for each game. By default a fresh
            seed is drawn at the first reset.
        num_threads: How many threads share the games.
        autoreset: If true, a game that ends is dealt again in the same step. If false, it waits
            for a reset and ignores its actions.
        copy: If true, you may keep the arrays of each step. If false, the next step overwrites
            them, which is a little faster.
        final_observation: Whether a step also gives the last observation of each game that
            has just ended.
        illegal: What a masked action does. `"raise"` makes it an error. Under `"lenient"`, a
            solitaire stays as it is, and a table game plays a random legal action.
        starts: A pool of starts, as for `set_starts`.
        **options: The game's options. They override the options that an id sets.

    Attributes:
        num_envs: The number of games.
        num_players: The number of players in each game.
        num_actions: The number of actions, which is the length of a mask.
        options: The game's options, with the defaults filled in.
        observation_layout: The named parts of an observation.
        action_layout: The named groups of actions.

    Raises:
        InputError: The game is unknown, or an argument or option is not valid.
    """

    _lock: "threading.RLock"
    # The games that nobody has seeded. They wait for the first reset, so that copies differ.
    _unseeded: Array | None = None
    _pool: Starts | None = None
    journal: Journal | None = None

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        seed: Any = None,
        num_threads: int = 1,
        autoreset: bool = True,
        copy: bool = True,
        final_observation: bool = False,
        illegal: str = "raise",
        starts: Any = None,
        **options: Any,
    ) -> None:
        self.game, preset = find_preset(game)
        if starts is not None and "starts" in self.game.options_class.kinds():
            options["starts"], starts = starts, None  # Another package's game may have that option.
        self.options = self.game.options(**preset | options)
        self.num_envs: int = NUM_ENVS.check("num_envs", num_envs)
        self.num_threads: int = Whole(1, MOST_THREADS).check("num_threads", num_threads)
        self.num_players = self.options.players
        self.observation_layout = self.game.observation_layout(self.options)
        self.action_layout = self.game.action_layout(self.options)
        self.num_actions = self.action_layout.size
        restarts = Flag().check("autoreset", autoreset)
        self._step_task = loops.STEP_AND_RESTART if restarts else loops.STEP
        self._copy = Flag().check("copy", copy)
        self._keeps_final = Flag().check("final_observation", final_observation)
        self._lenient = OneOf("lenient", "raise").check("illegal", illegal) == "lenient"
        self._warned = self._dealt = False

        blank = self.game.blank(self.options)
        self._states = aligned(blank.repeat(self.num_envs))
        self._slots = aligned(np.zeros(self.num_envs, slots.SLOT))
        self._remembers = bool(blank["no_repeat"][0])
        self._histories = np.zeros((self.num_envs, 0), np.int64)
        if self._remembers:
            fair_share = max(_FIRST_POSITIONS_IN_ALL // self.num_envs, _LEAST_HISTORY)
            positions = min(int(blank["max_steps"][0]) + 1, _FIRST_HISTORY, fair_share)
            self._histories = history.new_histories(self.num_envs, positions)
        self._room = 0  # Steps for which every history is known to have room.
        self._resets = np.zeros(self.num_envs, np.int64)
        self._prepare()
        self._unseeded = self._everyone
        if seed is not None:
            self._reseed(seed)
        self.set_starts(starts)

    def _prepare(self) -> None:
        """Make all that can be made again, and so is not pickled."""
        self._everyone = np.ones(self.num_envs, bool)
        self._no_actions = np.zeros(self.num_envs, np.int64)
        self._threads = min(self.num_threads, self.num_envs)
        self._blank = aligned(self.game.blank(self.options))
        self._usual_starts = self._pool or Starts(NO_ROWS, self._blank)
        # What was legal at each game's last ending, if the last observations are kept.
        self._final_legal = np.zeros((self.num_envs * self._keeps_final, MOST_KINDS), np.int64)
        counts = self.num_envs, self.num_players, self.observation_layout.size, self.num_actions
        sizes = Sizes(*counts, self.game.solitaire, self._keeps_final)
        self._recycler = Recycler(sizes, self._final_legal)
        self._reused = None if self._copy else self._recycler.new()
        self._actions = self._no_actions  # The last step's, with stand-ins for the masked ones.
        self._entry_points: dict[Any, Any] = {}
        self._advance = loops.loops_for(self.game).advance
        give_lock(self)

    @locked
    def __getstate__(self) -> dict[str, Any]:
        remade = (
            "_everyone",
            "_no_actions",
            "_blank",
            "_usual_starts",
            "_recycler",
            "_reused",
            "_actions",
            "_advance",
            "_entry_points",
            "_final_legal",
            "_lock",
        )
        state = {name: value for name, value in vars(self).items() if name not in remade}
        # Copies, since they are written out when another thread may be stepping again.
        games = {"_states": taken(self._states), "_slots": taken(self._slots)}
        return state | games | {"_histories": self._histories.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_resets": np.zeros(state["num_envs"], np.int64)} | state)
        self._states = aligned(self.game.read_back(self._states))
        self._slots = aligned(converted(self._slots, slots.SLOT))
        self._histories = self._histories.copy()
        if self._pool:
            origins = aligned(self.game.read_back(self._pool.origins))
            self._pool = Starts(self._pool.rows.copy(), origins)
        self._prepare()

    @property
    @locked
    def finished(self) -> Array:
        """A boolean for each game: whether the game is over and waits for a reset."""
        over: Array = self._slots["ending"] != LIVE
        return over

    @property
    @locked
    def steps(self) -> Array:
        """The number of steps that each game has had since its deal."""
        return self._states["steps"].astype(np.int64)

    @property
    def records(self) -> Array:
        """A read-only view of the true records: for measuring, and never for choosing a move."""
        return read_only(self._states)

    @locked
    def episodes(self, rows: Array) -> Array:
        """For each of these games, a number that changes whenever it is dealt anew."""
        numbers: Array = self._states["key"][rows] + self._resets[rows]
        return numbers

    @locked
    def reset(
        self, seed: Any = None, deals: Any = None, where: Any = None, *, positions: Any = None
    ) -> Step:
        """Start new games.

        Args:
            seed: A whole number, or a list with a number or None for each game. Without a seed,
                each game goes on with its own random stream.
            deals: A deal's number or a deal as a dict, for all games. Or a list with a deal for
                each game, in which None means the usual random start.
            where: A boolean for each game: whether to start it anew. By default all games are.
            positions: A solitaire's positions to start from, given in the same way as `deals`.

        Returns:
            The `Step` of all games.

        Raises:
            InputError: A seed, deal or position is not valid.
            DealOverError: A given deal or position has no legal first move.
            ResetNeededError: The first reset leaves out some games.
        """
        chosen = self._chosen(where)
        if not self._dealt and not chosen.all():
            raise ResetNeededError("the first reset must deal every game")
        given, has_own = read_given(self.game, self.options, deals, positions, chosen)
        if given:
            before, was_dealt, journal = self._save(), self._dealt, deepcopy(self.journal)
        if self._unseeded is not None:
            self._seed(secrets.randbits(63), self._unseeded)
        if seed is not None:
            self._seed(seed, chosen)
        if given:
            self._run(loops.DEAL, has_own, self._no_actions, given)
        step = self._run(loops.DEAL, chosen & ~has_own if given else chosen, self._no_actions)
        self._dealt = True
        if given and (over := np.flatnonzero(self.finished & chosen)).size:
            self.journal = None
            self._load(before)
            self._dealt, self.journal = was_dealt, journal
            if was_dealt:  # The reused arrays go back too.
                self._run(loops.DEAL, ~self._everyone, self._no_actions)
            culprit = f" of game {over[0]}" if self.num_envs > 1 else ""
            what = "position" if given.rows[over[0], slots.ORIGIN] else "deal"
            raise DealOverError(f"the {what}{culprit} is over before its first move", over.tolist())
        self._resets += chosen
        self._unseeded = None
        return step

    @locked
    def deal_decks(self, decks: Array, dealers: Array | int) -> Step:
        """Start each game from a deck that is known to be whole. It may be over at once."""
        rows = np.zeros((self.num_envs, slots.GIVEN_SIZE), np.int64)
        rows[:, :52], rows[:, slots.DEALER] = decks, dealers
        self._dealt = True
        return self._run(loops.DEAL, self._everyone, self._no_actions, Starts(rows, self._blank))

    @locked
    def set_starts(self, starts: Any) -> None:
        """Make every later game draw its start at random from a pool.

        Args:
            starts: A list of up to 262,144 deal numbers, deals or positions. None goes back to
                shuffled decks.

        Raises:
            InputError: A start is not valid, or has no legal first move.
        """
        pool = None if starts is None else read_pool(self.game, self.options, starts)
        if pool:
            self._refuse_ended(pool)
        self._pool, self._usual_starts = pool, pool or Starts(NO_ROWS, self._blank)

    @locked
    def step(self, actions: Any, where: Any = None) -> Step:
        """Play one action in each game, for the player who is to act there.

        Args:
            actions: A whole number for each game.
            where: A boolean for each game: whether to step it. By default all games are stepped.

        Returns:
            The `Step` of all games.

        Raises:
            InputError: An action is outside the action space, or `actions` has the wrong shape.
            IllegalActionError: An action is masked, and `illegal` is `"raise"`.
            ResetNeededError: No game has been dealt, or all games are over.
        """
        self._require_deal()
        chosen = self._chosen(where)
        actions = inputs.read_whole_numbers("actions", actions, self.num_envs)
        faults = self._share(slots.check_actions, self._slots, actions, chosen, self.num_actions)
        fault, index = min(faults)
        if fault == slots.OUT_OF_RANGE:
            raise InputError(
                f"action {actions[index]} of game {index} is outside the action space, "
                f"0 to {self.num_actions - 1}"
            )
        if fault == slots.MASKED:
            self.meet_masked(int(actions[index]), index)
        if fault == slots.ALL_OVER and self._step_task == loops.STEP and self.finished.all():
            raise ResetNeededError("every game is over: call reset() before the next step")
        self._actions = actions
        return self._run(self._step_task, chosen, actions)

    @locked
    def sample_actions(self) -> Array:
        """Choose a legal action for each game, uniformly at random.

        Returns:
            An action for each game. A finished game gets 0.
        """
        self._require_deal()
        actions = np.empty(self.num_envs, np.int64)
        self._share(slots.sample_actions, self._slots, actions)
        return actions

    @locked
    def current(self) -> Step:
        """Look at the games without moving.

        Returns:
            A `Step` with rewards of zero. No later step overwrites its arrays.
        """
        self._require_deal()
        return self._run(loops.LOOK, self._everyone, self._no_actions)

    @locked
    def observe(self, seat: Any) -> Array:
        """Give a seat's observation, even if it is another seat's turn.

        Args:
            seat: One seat for all games, or a seat for each game.

        Returns:
            An int8 array with an observation for each game.

        Raises:
            InputError: The game has no such seat.
        """
        self._require_deal()
        seats = inputs.read_seats(seat, self.num_envs, self.num_players)
        observations = np.empty((self.num_envs, self.observation_layout.size), np.int8)
        loops.loops_for(self.game).observe(self._states, seats, observations)
        return observations

    @property
    def state_layout(self) -> Layout:
        """The named parts of `state()`. Raises `InputError` in a solitaire, which has no state."""
        return self.game.whole_table.state_layout(self.options)

    @property
    def history_layout(self) -> Layout:
        """The named parts of `history()`. Raises `InputError` if the game has no such history."""
        if (layout := self.game.history_layout(self.options)) is None:
            raise InputError(
                f"{self.game.title} with these options has no history as a tensor: that is for "
                "Golf, Go Fish, Fan Tan without false_pass, and Fifty-Two with max_hands=1 "
                "and session_games=1"
            )
        return layout

    @locked
    def history(self, seat: Any = 0) -> Array:
        """Give everything that a seat has seen and done since the deal, as an array.

        Args:
            seat: One seat for all games, or a seat for each game.

        Returns:
            An int8 array with a row for each game. `history_layout` names its parts.

        Raises:
            InputError: The game has no history of a fixed size under these options.
        """
        self._require_deal()
        seats = inputs.read_seats(seat, self.num_envs, self.num_players)
        histories = np.zeros((self.num_envs, self.history_layout.size), np.int8)
        loops.loops_for(self.game).recall(self._states, seats, histories)
        return histories

    @locked
    def state(self) -> Array:
        """Give each whole table, hidden cards included, for a centralized critic.

        Never give it to a policy, which would then see the other players' cards.

        Returns:
            An int8 array with a row for each game. `state_layout` names its parts.

        Raises:
            InputError: The game is a solitaire.
        """
        self._require_deal()
        states = np.empty((self.num_envs, self.state_layout.size), np.int8)
        loops.loops_for(self.game).reveal(self._states, states)
        return states

    @locked
    def state_of(self, index: int) -> Any:
        """A copy of one game's record, for the game's own notation and scene."""
        self._require_deal()
        return self._states[[Whole(0, self.num_envs - 1).check("a game's index", index)]][0]

    def position(self, index: int) -> dict[str, Any]:
        """Describe one game in full, hidden cards included.

        Args:
            index: The game's index in the batch.

        Returns:
            A dict that can be saved as JSON. Each game's page lists its keys.
        """
        return self.game.notation.position(self.state_of(index))

    @locked
    def legal_moves(self, index: int) -> dict[str, int]:
        """List the legal moves of one game.

        Args:
            index: The game's index in the batch.

        Returns:
            Each legal move's name, with its action.
        """
        state, words = self.state_of(index), self._slots["legal"][index].tolist()
        actions = [52 * kind + card for kind, cards in enumerate(words) for card in members(cards)]
        return {self.game.notation.move_name(state, action): action for action in actions}

    @locked
    def snapshot(self) -> Snapshot:
        """Save every game, with its hidden cards and its random streams.

        Returns:
            A `Snapshot`, which `restore` takes.
        """
        self._require_deal()
        return self._save()

    @locked
    def snapshot_of(self, rows: Array) -> Snapshot:
        """Like `snapshot()[rows]`, without saving the other games first."""
        self._require_deal()
        return self._save(rows)

    @locked
    def restore(self, snapshot: Snapshot, where: Any = None) -> Step:
        """Replace games with saved games.

        Args:
            snapshot: Saved games with the same options. It may hold one game, which is copied to
                all chosen games; a game for each game of the batch; or one for each chosen game.
            where: A boolean for each game: whether to replace it. By default all games are.

        Returns:
            The `Step` of all games, with rewards of zero.

        Raises:
            InputError: The snapshot has another game, other options or the wrong length.
            ResetNeededError: The batch has no games yet, and `where` leaves some out.
        """
        chosen = self._chosen(where)
        snapshot = fitted(snapshot, self.game, self.options, chosen)
        if not self._dealt and not chosen.all():
            raise ResetNeededError("the first reset or restore must fill every game")
        rows: Any = slice(None) if where is None else np.flatnonzero(chosen)
        self._load(snapshot, rows)
        if len(snapshot) == 1 and (copies := int(chosen.sum())) > 1:
            self._slots["sampler"][rows] ^= np.arange(copies)  # Or all would sample alike.
        self._dealt, self._unseeded = True, None
        return self.current()

    @locked
    def resample_hidden(self, seat: Any, seed: int) -> Step:
        """Reshuffle every card that a seat cannot see, and replace all later shuffles.

        This is determinization. Each game gets a different arrangement, which depends only on
        what the seat knows and on the seed.

        Args:
            seat: The seat whose knowledge is kept: one for all games, or one for each game.
            seed: A whole number that decides the new arrangements.

        Returns:
            The `Step` of all games, with rewards of zero.

        Raises:
            InputError: The seat or the seed is not valid, or the game comes from another package
                and its `resample_hidden` fails the checks.
        """
        self._require_deal()
        seats = inputs.read_seats(seat, self.num_envs, self.num_players)
        key, places = inputs.read_seed(seed), np.arange(self.num_envs)
        self.game.require_sound_worlds(self.options)
        loops.loops_for(self.game).resample(self._states, self._slots, seats, key, places)
        return self.current()

    def lend(self, positions: int) -> tuple[Array, Array, Array]:
        """The records, slots and histories, for a compiled loop that steps the games by itself."""
        self._widen_histories((history.HEADER + positions) * self._remembers)
        self.journal = None  # It would miss those steps.
        return self._states, self._slots, self._histories

    @locked
    def keep_journal(self) -> Journal:
        """From now on, note what each seat sees."""
        if self.journal is None:
            self.journal = Journal(self.game, self.num_envs, self.num_players)
            self.journal.begin(self._states, np.flatnonzero(self._everyone & self._dealt))
        return self.journal

    def _require_deal(self) -> None:
        if not self._dealt:
            raise ResetNeededError("no game has been dealt yet: call reset() first")

    def _chosen(self, where: Any) -> Array:
        return self._everyone if where is None else inputs.read_choice(where, self.num_envs)

    def _refuse_ended(self, pool: Starts) -> None:
        """A start that is over would be drawn again and again, so each is tried first."""
        size = min(len(pool.rows), _TRIED_AT_ONCE)
        trial = Batch(self.game.name, size, seed=0, **self.options.as_dict())
        for first in range(0, len(pool.rows), size):
            rows = pool.rows[first : first + size].copy()
            rows[:, slots.IS_POOL] = False
            trial._run(loops.DEAL, trial._everyone, trial._no_actions, Starts(rows, pool.origins))
            if (over := first + np.flatnonzero(trial.finished[: len(rows)])).size:
                fault = f"start {over[0]} of the pool is over before its first move"
                raise DealOverError(fault, over.tolist())

    @property
    def _has_no_seed(self) -> bool:
        return self._unseeded is not None and bool(self._unseeded.all())

    @locked
    def _reseed(self, seed: Any) -> None:
        """Seed the deals to come, and leave the games that are under way."""
        seeded = self._seed(seed, self._everyone)
        if self._unseeded is not None:
            self._unseeded = self._unseeded & ~seeded

    def _seed(self, seed: Any, chosen: Array) -> Array:
        """Start the streams of those chosen games that are given a seed, and say which they are."""
        seeds, places, has_seed = inputs.read_seeds(seed, self.num_envs)
        seeded: Array = has_seed & chosen
        slots.seed_slots(self._slots, seeds, places, seeded)
        return seeded

    def _final_masks(self, rows: Array) -> Array:
        """The last masks of these games, which have just been dealt anew."""
        words = self._final_legal[rows].astype("<i8").view(np.uint8).reshape(len(rows), -1, 8)
        bits = np.unpackbits(words, axis=2, count=52, bitorder="little")
        return bits.reshape(len(rows), -1)[:, : self.num_actions]

    def meet_masked(self, action: int, index: int) -> None:
        """Warn of a masked action, or refuse it, as `illegal` says."""
        fault = f"action {action} is masked" + (f" in game {index}" if self.num_envs > 1 else "")
        if not self._lenient:
            raise IllegalActionError(f"{fault}: choose one whose action_mask entry is 1")
        if not self._warned:
            outcome = "nothing moves" if self.game.solitaire else "a random legal one is played"
            advice = "This warning is given once; illegal='raise' makes it an error"
            warnings.warn(f"{fault}, so {outcome}. {advice}", IllegalActionWarning, stacklevel=4)
            self._warned = True

    def _save(self, rows: Array | slice = slice(None)) -> Snapshot:
        used = history.HEADER + history.longest(self._histories) if self._remembers else 0
        records = taken(self._states, rows), taken(self._slots, rows)
        return Snapshot(self.game, self.options, *records, self._histories[rows, :used].copy())

    def _load(self, snapshot: Snapshot, rows: Array | slice = slice(None)) -> None:
        used = snapshot._histories.shape[1]
        self._widen_histories(used)
        for own, saved in ((self._states, snapshot._states), (self._slots, snapshot._slots)):
            own.view(np.uint8).reshape(self.num_envs, -1)[rows] = saved[:, None].view(np.uint8)
        self._histories[rows, :used] = snapshot._histories
        self._room = 0
        if self.journal:
            self.journal.begin(self._states, np.arange(self.num_envs)[rows])

    def _widen_histories(self, width: int) -> None:
        if (missing := width - self._histories.shape[1]) > 0:
            self._histories = np.pad(self._histories, ((0, 0), (0, missing)))

    def _make_room(self) -> None:
        """A step adds at most one position to a history, so they are seldom measured."""
        if not self._room:
            longest = history.longest(self._histories)
            used = history.HEADER + longest
            if self._histories.shape[1] - used <= longest // 8:  # Nearly full: twice the room.
                steps_left = int(self._blank["max_steps"][0]) + 1 - longest
                self._widen_histories(used + max(min(longest, steps_left), 1))
            self._room = self._histories.shape[1] - used
        self._room -= 1

    def _run(self, task: int, chosen: Array, actions: Array, given: Starts | None = None) -> Step:
        if self._remembers and task != loops.LOOK:
            self._make_room()
        outputs = self._reused
        if outputs is None or task == loops.LOOK:
            outputs = self._recycler.unused()
        starts = given or self._usual_starts
        state = self._states, self._slots, self._histories, starts.origins
        journal = self.journal if task != loops.LOOK else None
        before = self._states.copy() if journal else self._states
        self._share(self._advance, task, *state, chosen, actions, starts.rows, outputs.written)
        if journal:
            journal.note(before, self._states, chosen, actions)
        return outputs.step

    def _share(self, loop: Any, *arguments: Any) -> list[Any]:
        """Run a loop over all games. Its arguments must have the same types in every call."""
        if (compiled := self._entry_points.get(loop)) is None:
            compiled = self._entry_points[loop] = entry_point(loop, *arguments, NO_GATE, 0, 0)
        return share(compiled, arguments, self.num_envs, self._threads)


class NextStepBatch(Batch):
    """A finished game ignores its next action and is dealt anew instead."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._step_task = loops.STEP_OR_RESTART


def make_batch(game: str, num_envs: int = 1, **arguments: Any) -> Batch:
    """Make many games of one kind that are stepped together. This is the fastest interface.

    Args:
        game: A game's name, such as `"golf"`, or an environment id.
        num_envs: The number of games, from 1 to 1,048,576.
        **arguments: The game's options, and any of `seed=None`, `num_threads=1`,
            `autoreset=True`, `copy=True`, `final_observation=False`, `illegal="raise"` and
            `starts=None`. `Batch` explains each of these.

    Returns:
        The `Batch`. Call its `reset` before the first step.

    Raises:
        InputError: The game is unknown, or an argument or option is not valid.

    Example:
        >>> batch = make_batch("golf", num_envs=8, seed=0)
        >>> step = batch.reset()
        >>> batch.step(batch.sample_actions()).rewards.shape
        (8, 1)
    """
    return Batch(game, num_envs, **arguments)
