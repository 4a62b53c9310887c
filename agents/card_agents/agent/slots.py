"""Slots: a number for each seat of each game, under which an agent keeps its memory."""

import weakref
from typing import Any

import numpy as np

from card_agents.agent.turn import Setting
from card_envs import Batch
from card_envs.compiled import Array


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
        self._size = max((seats.stop for seats in self._seats.values()), default=0)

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
