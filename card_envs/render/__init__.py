"""Paints a game's scene as text, pixels or SVG. Each painter is imported when first used."""

from typing import TYPE_CHECKING, Any

from card_envs.games import Game
from card_envs.options import Whole, unknown

if TYPE_CHECKING:
    from card_envs.render.pixels import Window
    from card_envs.scene import Scene

_PICTURE_MODES = ("ansi", "rgb_array", "svg")
RENDER_MODES = (*_PICTURE_MODES, "human")
RENDER_FPS = 4


def scene_of(game: Game, state: Any, seat: int | None) -> "Scene":
    """The table as a seat sees it, or with all cards shown for None."""
    seat = Whole(0, int(state.num_players) - 1, or_none=True).check("seat", seat)
    scene = game.scene.scene(state, seat)
    return scene._replace(notes=[game.title, *scene.notes])


def draw(game: Game, state: Any, seat: int | None, mode: str) -> Any:
    """One picture: coloured text, an array of [height, width, 3] bytes, or an SVG document."""
    if mode == "ansi":
        from card_envs.render.text import as_text

        return as_text(scene_of(game, state, seat))
    if mode == "svg":
        from card_envs.render.svg import as_svg

        return as_svg(scene_of(game, state, seat))
    if mode == "rgb_array":
        from card_envs.render.pixels import as_array

        return as_array(scene_of(game, state, seat))
    raise unknown("mode", mode, _PICTURE_MODES)


class Viewer:
    """Renders games in one mode for an environment. A copy starts without the window."""

    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.mode = mode
        self._window: Window | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Viewer, (self.mode,)

    def render(self, game: Game, state: Any, seat: int | None) -> Any:
        if self.mode != "human":
            return draw(game, state, seat, self.mode) if self.mode else None
        if self._window is None:
            from card_envs.render import pixels

            self._window = pixels.Window(game.title, RENDER_FPS)
        self._window.show(scene_of(game, state, seat))
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None
