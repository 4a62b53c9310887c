"""One game of a batch as plain data and pictures, whichever adapter shows it."""

import threading
from typing import Any

import numpy as np

from card_envs import render
from card_envs.adapters import spaces
from card_envs.adapters.seats import WAIT
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.batch import Batch
from card_envs.engine.locks import locked
from card_envs.errors import ResetNeededError


class Adapter:
    """What stands between a library and a batch."""

    batch: Batch
    render_mode: str | None
    _viewer: render.Viewer

    @property
    def _lock(self) -> "threading.RLock":
        return self.batch._lock

    def set_starts(self, starts: Any) -> None:
        """From now on each new game draws its start from this pool. None is a shuffled deck."""
        self.batch.set_starts(starts)

    def _show(self, batch: Batch, render_mode: str | None) -> None:
        self.batch = batch
        self.observation_layout = batch.observation_layout
        self.action_layout = batch.action_layout
        self._viewer = render.Viewer(render_mode)
        self.render_mode = render_mode

    def _current_masks(self) -> Array:
        return self.batch.current().action_mask

    def _current_viewer(self) -> render.Viewer:
        """`render_mode` may have been assigned since the last picture."""
        if self._viewer.mode != self.render_mode:
            self._viewer.close()
            self._viewer = render.Viewer(self.render_mode)
        return self._viewer


class FloatObservations:
    """For an environment that Stable-Baselines3 takes, whose space is a `FloatBox`."""

    observation_space: Any

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        spaces.widen(self.observation_space)  # Release 0.1 pickled it as int8.

    def _observed(self, observations: Array) -> Array:
        return observations.astype(self.observation_space.dtype)


class OneGame(Adapter):
    _index = 0

    def _own_seat(self, state: Any) -> int:
        """Whose view a picture shows unless it is told another: here, the player to act."""
        return int(state.player)

    @locked
    def legal_moves(self) -> dict[str, int]:
        """Each legal move's name, with its action."""
        moves = self.batch.legal_moves(self._index)
        # A game that ended before the learner's turn has no move, but still has its one step.
        return {"wait": WAIT} if not moves and self.action_masks()[WAIT] else moves

    def position(self) -> dict[str, Any]:
        """The whole position, hidden cards too, ready for JSON."""
        return self.batch.position(self._index)

    def action_masks(self) -> Array:
        """The mask as booleans, under the name that MaskablePPO looks for."""
        return np.asarray(self._current_masks()[self._index], bool)

    @locked
    def render(self) -> Any:
        """The table as the learner sees it, or else the player to act."""
        state = self.batch.state_of(self._index)
        return self._current_viewer().render(self.batch.game, state, self._own_seat(state))

    @locked
    def picture(self, mode: str = "svg", seat: int | None = None, reveal: bool = False) -> Any:
        """The table as a seat sees it, by default as in `render`. `reveal` shows every card."""
        state = self.batch.state_of(self._index)
        seat = self._own_seat(state) if seat is None else seat
        seats = inputs.read_seats(seat, 1, self.batch.num_players)
        return render.draw(self.batch.game, state, None if reveal else int(seats[0]), mode)

    def _repr_svg_(self) -> str | None:
        try:
            return str(self.picture())
        except ResetNeededError:
            return None

    def close(self) -> None:
        self._viewer.close()
