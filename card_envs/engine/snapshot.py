"""Saved games."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.compiled.records import converted, taken
from card_envs.engine.loops import loops_for
from card_envs.engine.slots import SLOT
from card_envs.games import Game
from card_envs.options import Options


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Snapshot:
    """Saved games. Index it like an array to choose or repeat some."""

    game: Game
    options: Options
    _states: Array
    _slots: Array
    _histories: Array

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: Any) -> "Snapshot":
        rows = np.arange(len(self))[index].reshape(-1)
        arrays = taken(self._states, rows), taken(self._slots, rows), self._histories[rows]
        return Snapshot(self.game, self.options, *arrays)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self)["_states"] = self.game.read_back(self._states)
        vars(self)["_slots"] = converted(self._slots, SLOT)
        self.game.blank(self.options)  # So that the game knows these options by their codes.

    @property
    def records(self) -> Array:
        """A copy of each game's record, for `sim`."""
        return taken(self._states)

    @property
    def histories(self) -> Array:
        """A copy of each game's `no_repeat` history, for `sim`. Its rows have no room to spare."""
        return self._histories.copy()

    def copy_of_one(self, row: int) -> tuple[Array, Array]:
        """An array of one game's record, and its history."""
        return taken(self._states, slice(row, row + 1)), self._histories[row].copy()


def joined(snapshots: Sequence[Snapshot]) -> Snapshot:
    """One snapshot of all these games, which have the same options and no histories."""
    parts = [(each._states, each._slots, each._histories) for each in snapshots]
    arrays = map(np.concatenate, zip(*parts, strict=True))
    return Snapshot(snapshots[0].game, snapshots[0].options, *arrays)


def forget_hidden(snapshot: Snapshot) -> None:
    """Replace all that each game's player to act cannot know, always in the same way."""
    seats = snapshot._states["player"].astype(np.int64)
    resample = loops_for(snapshot.game).resample
    resample(snapshot._states, snapshot._slots, seats, 0, np.zeros_like(seats))
