"""A single environment in which the caller makes every move."""

from collections.abc import Mapping
from typing import Any

from card_envs.adapters.one_game import OneGame
from card_envs.engine.single import BatchOfOne

__all__ = ["BatchOfOne", "SingleGame"]  # Pickles of version 1 look for BatchOfOne here.


class SingleGame(OneGame):
    """The part that Gymnasium's and PettingZoo's single environments share."""

    batch: BatchOfOne

    def _open(self, game: str, render_mode: str | None, options: Mapping[str, Any]) -> None:
        self._show(BatchOfOne(game, **options), render_mode)

    def information_state(self, seat: int = 0) -> list[str]:
        """Tell everything that a seat has seen in this game.

        Args:
            seat: The seat.

        Returns:
            Lines of text, oldest first.
        """
        return self.batch.seen_by(seat)
