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
        """Make every later game draw its start at random from a pool.

        Args:
            starts: A list of up to 262,144 deal numbers, deals or positions. None goes back to
                shuffled decks.

        Raises:
            InputError: A start is not valid, or has no legal first move.
        """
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
        """List the legal moves.

        Returns:
            Each legal move's name, with its action.
        """
        moves = self.batch.legal_moves(self._index)
        # A game that ended before the learner's turn has no move, but still has its one step.
        return {"wait": WAIT} if not moves and self.action_masks()[WAIT] else moves

    def position(self) -> dict[str, Any]:
        """Describe the game in full, hidden cards included.

        Returns:
            A dict that can be saved as JSON. Each game's page lists its keys.
        """
        return self.batch.position(self._index)

    def action_masks(self) -> Array:
        """Give the action mask, under the name that MaskablePPO looks for.

        Returns:
            A boolean for each action: whether it is legal.
        """
        return np.asarray(self._current_masks()[self._index], bool)

    @locked
    def render(self) -> Any:
        """Draw the game as the player to act sees it or, against opponents, as the learner does.

        Returns:
            The picture in the environment's `render_mode`. Under `"human"` or no mode, None.
        """
        state = self.batch.state_of(self._index)
        return self._current_viewer().render(self.batch.game, state, self._own_seat(state))

    @locked
    def picture(self, mode: str = "svg", seat: int | None = None, reveal: bool = False) -> Any:
        """Draw the game, whatever the environment's `render_mode` is.

        Args:
            mode: `"svg"`, `"ansi"` or `"rgb_array"`.
            seat: The seat whose view is drawn. By default it is the same as in `render`.
            reveal: Whether to show every card, the hidden ones too.

        Returns:
            An SVG document, coloured text, or a uint8 array of the shape (608, 896, 3).

        Raises:
            InputError: The mode or the seat is not valid.
        """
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
