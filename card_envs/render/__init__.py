"""Paints a game's scene as text, pixels or SVG."""

from typing import Any

from card_envs.games import Game
from card_envs.options import unknown

RENDER_MODES = ("ansi",)
RENDER_FPS = 4


class Viewer:
    """Renders games in one mode for an environment."""

    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.mode = mode

    def render(self, game: Game, state: Any, seat: int | None) -> Any:
        return "\n".join(game.notation.seen_at_deal(state, seat)) if self.mode else None

    def close(self) -> None:
        pass
