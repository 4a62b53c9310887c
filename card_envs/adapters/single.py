"""What every single environment offers: one game of a batch, as plain data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from card_envs import render
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.single import BatchOfOne
from card_envs.errors import ResetNeededError

__all__ = ["BatchOfOne", "SingleGame"]  # Pickles of version 1 look for BatchOfOne here.


class SingleGame:
    """The part that Gymnasium's and PettingZoo's single environments share."""

    batch: BatchOfOne
    render_mode: str | None

    def _open(self, game: str, render_mode: str | None, options: Mapping[str, Any]) -> None:
        self.batch = BatchOfOne(game, **options)
        self.observation_layout = self.batch.observation_layout
        self.action_layout = self.batch.action_layout
        self._viewer = render.Viewer(render_mode)
        self.render_mode = render_mode

    def legal_moves(self) -> dict[str, int]:
        """Each legal move's name, with its action."""
        return self.batch.legal_moves(0)

    def position(self) -> dict[str, Any]:
        """The whole position, hidden cards too, ready for JSON."""
        return self.batch.position(0)

    def information_state(self, seat: int = 0) -> list[str]:
        """All that the seat has seen in this game, in order."""
        return self.batch.seen_by(seat)

    def render(self) -> Any:
        """The table as the player to act sees it."""
        state = self.batch.state_of(0)
        return self._viewer.render(self.batch.game, state, int(state.player))

    def picture(self, mode: str = "svg", seat: int | None = None, reveal: bool = False) -> Any:
        """The table as a seat sees it, by default the one to act. `reveal` shows every card."""
        state = self.batch.state_of(0)
        seats = inputs.read_seats(state.player if seat is None else seat, 1, self.batch.num_players)
        return render.draw(self.batch.game, state, None if reveal else int(seats[0]), mode)

    def _repr_svg_(self) -> str | None:
        try:
            return str(self.picture())
        except ResetNeededError:
            return None

    def close(self) -> None:
        self._viewer.close()

    def action_masks(self) -> Array:
        """The mask as booleans, under the name that MaskablePPO looks for."""
        return np.asarray(self.batch.current().action_mask[0], bool)
