"""Saved games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.compiled.records import converted, taken
from card_envs.engine.loops import loops_for
from card_envs.engine.slots import SLOT
from card_envs.errors import InputError, InputTypeError
from card_envs.games import Game
from card_envs.options import Options


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Snapshot:
    """Saved games, as `Batch.snapshot` gives them. A snapshot can be pickled.

    Index it like an array to choose or repeat games: `snapshot[0]`, `snapshot[[0, 0, 3]]`.

    Attributes:
        game: The definition of the game that was saved.
        options: The games' options.
    """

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
        """A copy of each game's record, for the functions of `kit.sim_for`."""
        return taken(self._states)

    @property
    def histories(self) -> Array:
        """A copy of each game's past positions under `no_repeat`, for `kit.sim_for`.

        The rows have no room for more positions. To play on, copy a row into the start of a
        longer row from `kit.new_histories`.
        """
        return self._histories.copy()

    def copy_of_one(self, row: int) -> tuple[Array, Array]:
        """An array of one game's record, and its history."""
        return taken(self._states, slice(row, row + 1)), self._histories[row].copy()


def fitted(snapshot: Any, game: Game, options: Options, chosen: Array) -> Snapshot:
    """A snapshot for the chosen games of a batch: of one game, or of one for each of them."""
    if not isinstance(snapshot, Snapshot):
        raise InputTypeError(f"restore takes what snapshot() gave, not {type(snapshot).__name__}")
    if (snapshot.game, snapshot.options) != (game, options):
        raise InputError(
            f"the snapshot is of {snapshot.game.name} with {snapshot.options.as_dict()}, "
            f"but this batch plays {game.name} with {options.as_dict()}"
        )
    if len(snapshot) in (1, wanted := np.count_nonzero(chosen)):
        return snapshot
    if len(snapshot) == len(chosen):
        return snapshot[chosen]
    sizes = " or ".join(map(str, dict.fromkeys([1, wanted, len(chosen)])))
    raise InputError(f"the snapshot holds {len(snapshot)} games, not {sizes}")


def with_features(snapshot: Snapshot) -> Snapshot:
    """The same games, with the `features` observation."""
    game, states = snapshot.game, snapshot.records
    if not game.is_raw(snapshot.options):
        return snapshot
    options = game.with_features(snapshot.options)
    states["observation"] = game.blank(options)["observation"]
    return replace(snapshot, options=options, _states=states)


def seen_by_players(snapshot: Snapshot) -> Array:
    """Each game's observation for its player to act."""
    size = snapshot.game.observation_layout(snapshot.options).size
    observations = np.empty((len(snapshot), size), np.int8)
    seats = snapshot._states["player"].astype(np.int64)
    loops_for(snapshot.game).observe(snapshot._states, seats, observations)
    return observations


def joined(snapshots: Sequence[Snapshot]) -> Snapshot:
    """One snapshot of all these games, which have the same options and no histories."""
    states = _end_to_end([each._states for each in snapshots])
    slots = _end_to_end([each._slots for each in snapshots])
    histories = np.concatenate([each._histories for each in snapshots])
    return Snapshot(snapshots[0].game, snapshots[0].options, states, slots, histories)


def _end_to_end(records: Sequence[Array]) -> Array:
    """As bytes, since NumPy would compare the fields of each array with those of the last."""
    return np.concatenate([each.view(np.uint8) for each in records]).view(records[0].dtype)


def forget_hidden(snapshot: Snapshot) -> None:
    """Replace all that each game's player to act cannot know, always in the same way."""
    seats = snapshot._states["player"].astype(np.int64)
    resample = loops_for(snapshot.game).resample
    resample(snapshot._states, snapshot._slots, seats, 0, np.zeros_like(seats))
