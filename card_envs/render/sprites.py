"""A scene as a list of small drawings, each at its place. Pixels and SVG paint the same list."""

import functools
import math
from itertools import accumulate
from typing import NamedTuple

from card_envs.cards import SUITS
from card_envs.render.deck import (
    BLACK,
    BLUE,
    GOLD,
    PAPER,
    RED,
    card_outline,
    card_shapes,
    rank_shape,
    suit_shape,
)
from card_envs.scene import CARD_HEIGHT, CARD_WIDTH, HEIGHT, WIDTH, Card, Pile, Plate, Scene, Spread

_CHALK, _INK = "#e9f3ea", "#20180a"
_BACK_PITCH = 9
_PLATE_WIDTH, _PLATE_HEIGHT = 164, 38
_STACK, _MOST_CHIPS = 6, 30


class Drawing(NamedTuple):
    """SVG shapes that lie within this size, placed by the top left corner."""

    shapes: str
    width: int
    height: int


class Words(NamedTuple):
    """A line of text, placed by the middle of its baseline."""

    text: str
    size: int
    colour: str


Sprite = Drawing | Words
Placed = tuple[Sprite, int, int]


def layers(scene: Scene) -> list[tuple[Placed, ...]]:
    """The table, each pile and plate, and the notes, in the order of painting."""
    things = [thing for row in scene.rows for thing in row]
    return [
        ((_table(scene.oval), 0, 0),),
        *(_pile(thing) if isinstance(thing, Pile) else _plate(thing) for thing in things),
        ((Words("  ·  ".join(scene.notes), 14, "#f6e9cf"), WIDTH // 2, HEIGHT - 11),),
    ]


@functools.lru_cache(maxsize=1024)
def _pile(pile: Pile) -> tuple[Placed, ...]:
    width, height = round(CARD_WIDTH * pile.scale), round(CARD_HEIGHT * pile.scale)
    cards, x, y = pile.cards, pile.x, pile.y
    if pile.spread is Spread.SQUARED:
        # A thick pile shows a few edges.
        cards = cards[-1 - len(cards) // 8 :]
        shifts = [(depth, depth) for depth in reversed(range(len(cards)))]
        right, bottom = 0, 0
    elif pile.spread is Spread.DOWN:
        shifts = [(0, offset) for offset in _offsets(pile, height)]
        right, bottom = shifts[-1]
    else:
        shifts = [(offset, 0) for offset in _offsets(pile, width)]
        right, bottom = shifts[-1]
        if pile.spread is Spread.CENTRED:
            x += (pile.room - width - right) // 2
    placed: list[Placed] = [
        (_card(card, pile.scale), x + dx, y + dy)
        for card, (dx, dy) in zip(cards, shifts, strict=False)
    ]
    if not cards and pile.place is not None:
        placed.append((_place(pile.place, pile.scale), x, y))
    if pile.label:
        label = Words(pile.label, 12, _CHALK)
        placed.append((label, x + (width + right) // 2, y + height + bottom + 17))
    return tuple(placed)


def _offsets(pile: Pile, card_length: int) -> list[int]:
    """How far along the spread each card lies."""
    steps = [pile.scale * (pile.pitch if card.name else _BACK_PITCH) for card in pile.cards[:-1]]
    squeeze = min(1.0, max(pile.room - card_length, 0) / sum(steps)) if steps else 1.0
    return [int(offset * squeeze) for offset in accumulate(steps, initial=0.0)]


def _plate(plate: Plate) -> tuple[Placed, ...]:
    name_colour, detail_colour = (_INK, _INK) if plate.lit else ("#ffffff", "#cfe3d3")
    left, top = plate.x - _PLATE_WIDTH // 2, plate.y - _PLATE_HEIGHT // 2
    # A large pot grows by a chip each time that it doubles.
    chips = _chips(min(math.ceil(min(plate.chips, 10 + math.log2(plate.chips + 1))), _MOST_CHIPS))
    return (
        *([(chips, plate.x - chips.width // 2, top - chips.height - 3)] if plate.chips else []),
        (_plate_shape(plate.lit), left, top),
        (Words(plate.name, 13, name_colour), plate.x, plate.y - 3),
        (Words(plate.detail, 11, detail_colour), plate.x, plate.y + 12),
    )


def _card_sized(shapes: str, scale: float) -> Drawing:
    shapes = f'<g transform="scale({scale:g})">{shapes}</g>'
    return Drawing(shapes, int(CARD_WIDTH * scale) + 3, int(CARD_HEIGHT * scale) + 3)


@functools.cache
def _card(card: Card, scale: float) -> Drawing:
    shadow = card_outline('fill-opacity=".22" transform="translate(1 1.5)"', inset=0)
    return _card_sized(shadow + card_shapes(card), scale)


@functools.cache
def _place(mark: str, scale: float) -> Drawing:
    chalk = "#5aa577"
    shapes = card_outline(f'fill="#17663b" stroke="{chalk}" stroke-width="1.5"', inset=1)
    if mark and mark in SUITS:
        shapes += f'<g fill="{chalk}">{suit_shape(mark, CARD_WIDTH / 2, CARD_HEIGHT / 2, 30)}</g>'
    elif mark:
        shapes += rank_shape(mark, 27, 37, 2, chalk)
    return _card_sized(shapes, scale)


@functools.cache
def _plate_shape(lit: bool) -> Drawing:
    paint = f'fill="{GOLD}" stroke="#fbe7b0"' if lit else 'fill="#0e3f26" stroke="#3c8a5c"'
    box = f'x=".5" y=".5" width="{_PLATE_WIDTH - 1}" height="{_PLATE_HEIGHT - 1}"'
    return Drawing(f'<rect {box} rx="10" {paint}/>', _PLATE_WIDTH, _PLATE_HEIGHT)


@functools.cache
def _chips(number: int) -> Drawing:
    shapes = ""
    for chip in range(number):
        stack, level = divmod(chip, _STACK)
        x, y, colour = 14 + 28 * stack, 29 - 4 * level, (RED, BLUE, BLACK)[stack % 3]
        shapes += (
            f'<ellipse cx="{x}" cy="{y + 3}" rx="13" ry="7" fill="{colour}" stroke="{_INK}"/>'
            f'<ellipse cx="{x}" cy="{y}" rx="12" ry="6" fill="{colour}" stroke="{PAPER}" '
            'stroke-width="2" stroke-dasharray="4 3.3"/>'
        )
    return Drawing(shapes, 28 * math.ceil(number / _STACK), 40)


@functools.cache
def _table(oval: bool) -> Drawing:
    """Felt in a wooden rail, above a strip for the notes. The felt is lighter in the middle."""
    radius = 150 if oval else 22
    rings = [(2, "#7a4a26"), (4, "#5d3519"), (11, "#3a200e"), (12, "#125331"), (15, "#176239")]
    rings += [(19 + 11 * ring, f"#{0x1A6C3F + ring * 0x000201:06x}") for ring in range(14)]
    shapes = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#221710"/>' + "".join(
        f'<rect x="{inset}" y="{inset}" width="{WIDTH - 2 * inset}" '
        f'height="{HEIGHT - 28 - 2 * inset}" rx="{max(radius - inset, inset - 12)}" fill="{fill}"/>'
        for inset, fill in rings
    )
    return Drawing(shapes, WIDTH, HEIGHT)
