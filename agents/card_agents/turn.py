"""The one door through which an agent sees a game."""

import weakref
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from card_envs import Batch, Snapshot
from card_envs.compiled import Array
from card_envs.engine.batch import NUM_ENVS
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.layout import Layout
from card_envs.options import Options, Whole


@dataclass(frozen=True)
class Setting:
    """What an agent is about to play."""

    game: Game
    options: Options
    seed: int
    num_slots: int

    @property
    def observation_layout(self) -> Layout:
        return self.game.observation_layout(self.options)

    @property
    def action_layout(self) -> Layout:
        return self.game.action_layout(self.options)


@dataclass(frozen=True, eq=False)
class Turn:
    """Some decisions, with a row for each. It holds copies, and no true hidden card."""

    observations: Array
    masks: Array
    slots: Array  # Where to keep the memory of each row's game and seat.
    first: Array  # Whether this is the seat's first decision of an episode.
    _snapshot: Snapshot | None = field(repr=False)
    _legal: Array | None = field(default=None, repr=False)  # The masks before the loop guard.

    @property
    def has_worlds(self) -> bool:
        """Not on the suite's memory track, nor for one of our agents that looks at none."""
        return self._snapshot is not None

    @property
    def snapshot(self) -> Snapshot:
        """One world for each row, which depends on nothing but what its seat knows."""
        if self._snapshot is None:
            raise InputError(
                "this turn has no worlds: it is of the suite's memory track, or was made for "
                "an agent that looks at no worlds"
            )
        self._snapshot.game.require_sound_worlds(self._snapshot.options)
        return self._snapshot

    def worlds(self, count: int, seed: int) -> Batch:
        """A batch of `count` resampled copies of row 0, then as many of row 1, and so on."""
        count, rows = Whole(1, NUM_ENVS.high).check("count", count), len(self.masks)
        if count * rows > NUM_ENVS.high:
            raise InputError(
                f"{count:,} worlds for each of {rows:,} rows are past the limit of "
                f"{NUM_ENVS.high:,}: ask for fewer, or give the agent `slow = True`"
            )
        read_seed(seed)
        known = self.snapshot
        batch = Batch(known.game.name, count * rows, autoreset=False, **known.options.as_dict())
        seats = batch.restore(known[np.arange(rows).repeat(count)]).player
        batch.resample_hidden(seats, seed)
        return batch


def subset(turn: Turn, rows: Array) -> Turn:
    arrays = turn.observations[rows], turn.masks[rows], turn.slots[rows], turn.first[rows]
    snapshot = None if turn._snapshot is None else turn._snapshot[rows]
    return Turn(*arrays, snapshot, None if turn._legal is None else turn._legal[rows])


def unguarded(turn: Turn) -> Turn:
    """The turn with every legal move, as its worlds show them too."""
    return turn if turn._legal is None else replace(turn, masks=turn._legal)


class _Seats:
    """The slots of one batch, and the last decision that was made in each."""

    def __init__(self, start: int, size: int) -> None:
        self.start, self.stop = start, start + size
        self._episodes, self._steps = np.zeros((2, size), np.int64)
        self._were_first = np.zeros(size, bool)
        self.forget()

    def forget(self) -> None:
        self._steps[:] = np.iinfo(np.int64).max

    def visit(self, places: Array, episodes: Array, steps: Array) -> Array:
        """Which of these decisions are first ones. After an undo, memory is void as well."""
        last_steps = self._steps[places]
        first: Array = (episodes != self._episodes[places]) | (steps < last_steps)
        first |= (steps == last_steps) & self._were_first[places]
        self._episodes[places], self._steps[places] = episodes, steps
        self._were_first[places] = first
        return first


class Slots:
    """Gives every seat of every batch that one agent plays in a slot of its own."""

    def __init__(self) -> None:
        self._seats: weakref.WeakKeyDictionary[Batch, _Seats] = weakref.WeakKeyDictionary()
        self._setting: Setting | None = None
        self._seeds: list[int] = []  # Of all who play by the setting. It has the first.
        self._size = 0

    def __getstate__(self) -> dict[str, Any]:
        """A copy of an environment goes on with its opponents' memory. Other batches lapse."""
        return vars(self) | {"_seats": list(self._seats.items())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _seats=weakref.WeakKeyDictionary(state["_seats"]))

    def __len__(self) -> int:
        return len(self._seats)

    def is_in_mid_game_beside(self, batch: Batch) -> bool:
        return any(other is not batch and not other.finished.all() for other in self._seats)

    def restart(self) -> None:
        self._setting = None

    def changed_setting(self, batch: Batch, seed: int) -> Setting | None:
        """The setting of this batch, unless the agent has it already."""
        if is_new := batch not in self._seats:
            self._seat(batch)
        if self._setting is None or (is_new and seed not in self._seeds):
            self._seeds = [seed]
        elif seed not in self._seeds:  # An object that was loaded twice is still one agent.
            self._seeds.append(seed)
        setting = Setting(batch.game, batch.options, self._seeds[0], self._size)
        if setting == self._setting:
            return None
        self._setting = setting
        return setting

    def forget(self) -> None:
        """Each seat's next decision counts as its first."""
        for seats in self._seats.values():
            seats.forget()

    def of(self, batch: Batch, rows: Array) -> Array:
        """The slots of a solitaire's games."""
        if batch not in self._seats:
            self._seat(batch)
        return self._seats[batch].start + rows

    def visit(self, batch: Batch, rows: Array, players: Array) -> tuple[Array, Array]:
        """A turn's `slots` and `first`, for these players in these games."""
        seats, places = self._seats[batch], rows * batch.num_players + players
        return seats.start + places, seats.visit(places, batch.episodes(rows), batch.steps[rows])

    def _seat(self, batch: Batch) -> None:
        """In the first gap that is wide enough. A batch that is gone leaves one."""
        start, size = 0, batch.num_envs * batch.num_players
        for seats in sorted(self._seats.values(), key=lambda each: each.start):
            if start + size <= seats.start:
                break
            start = seats.stop
        self._seats[batch] = _Seats(start, size)
        self._size = max(self._size, start + size)
