"""Paints a scene with pygame, into an array or a window."""

import functools
import io
import os
import time

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import needs_extra
from card_envs.render.sprites import Drawing, Words, layers
from card_envs.render.svg import document
from card_envs.scene import HEIGHT, WIDTH, Scene

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# Or SDL would turn SIGTERM into a click on the window's close button.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
with needs_extra("render"):
    import pygame

# pygame shrinks its bundled font by this much.
_FONT_SHRINKAGE = 0.6875


def as_array(scene: Scene) -> Array:
    frame = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    pygame.image.frombuffer(frame.data, (WIDTH, HEIGHT), "RGB").blit(_paint(scene), (0, 0))
    return frame


class Window:
    """Shows scenes at a steady pace. Once its user has closed it, it shows and waits no more."""

    def __init__(self, title: str, frames_a_second: int) -> None:
        self._title, self._pause = title, 1 / frames_a_second
        self._shown: Scene | None = None
        self._due = 0.0
        self._closed = False

    def show(self, scene: Scene) -> None:
        if self._closed:
            return
        # Any environment's close() may have shut pygame's one display.
        if (screen := pygame.display.get_surface()) is None:
            pygame.display.init()
            screen = pygame.display.set_mode((WIDTH, HEIGHT))
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
            return
        if scene != self._shown:
            time.sleep(max(self._due - time.monotonic(), 0))
            self._shown, self._due = scene, time.monotonic() + self._pause
        pygame.display.set_caption(self._title)
        screen.blit(_paint(scene), (0, 0))
        pygame.display.flip()

    def close(self) -> None:
        if not self._closed:
            pygame.display.quit()
        self._closed = True


def _paint(scene: Scene) -> pygame.Surface:
    table, *rest = (placed for layer in layers(scene) for placed in layer)
    canvas = _backdrop(table[0]).copy()
    for sprite, x, y in rest:
        if isinstance(sprite, Drawing):
            canvas.blit(_drawn(sprite), (x, y))
        else:
            image, ascent = _written(sprite)
            canvas.blit(image, (x - image.get_width() // 2, y - ascent))
    return canvas


@functools.cache
def _backdrop(table: Drawing) -> pygame.Surface:
    surface = pygame.Surface((WIDTH, HEIGHT), depth=32)
    surface.blit(_drawn(table), (0, 0))
    return surface


@functools.cache
def _drawn(drawing: Drawing) -> pygame.Surface:
    svg = document(drawing.shapes, drawing.width, drawing.height)
    image = pygame.image.load(io.BytesIO(svg.encode()), "sprite.svg")
    # In the canvas's order of channels, for which pygame has its fastest blit.
    return pygame.image.frombytes(pygame.image.tobytes(image, "BGRA"), image.get_size(), "BGRA")


@functools.lru_cache(maxsize=512)
def _written(words: Words) -> tuple[pygame.Surface, int]:
    # The font is not kept: another library's pygame.quit() would leave it unusable.
    pygame.font.init()
    font = pygame.font.Font(None, round(words.size / _FONT_SHRINKAGE))
    return font.render(words.text, True, words.colour), font.get_ascent()
