"""Paints a scene as an SVG document."""

from html import escape

from card_envs.render.sprites import Drawing, Sprite, layers
from card_envs.scene import HEIGHT, WIDTH, Scene

_FONT = 'font-family="Helvetica,Arial,sans-serif" font-weight="bold" text-anchor="middle"'


class Svg(str):
    """The text of an SVG document, which a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def document(content: str, width: int = WIDTH, height: int = HEIGHT) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {_FONT}>{content}</svg>'


def markup(sprite: Sprite) -> str:
    if isinstance(sprite, Drawing):
        return sprite.shapes
    return f'<text font-size="{sprite.size}" fill="{sprite.colour}">{escape(sprite.text)}</text>'


def as_svg(scene: Scene) -> Svg:
    # Nothing has an id, since all the pictures of a notebook share one document.
    groups = [
        f'<g transform="translate({x} {y})">{markup(sprite)}</g>\n'
        for layer in layers(scene)
        for sprite, x, y in layer
    ]
    return Svg(document(f"<title>{escape(', '.join(scene.notes))}</title>\n" + "".join(groups)))
