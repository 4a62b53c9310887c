"""The cards' faces and back, as SVG shapes in a box of one card's size.

Ranks are strokes, not type, so a card needs no font and is the same in every painter.
"""

import functools

from card_envs.scene import CARD_HEIGHT, CARD_WIDTH, Card

PAPER, RED, BLACK, BLUE, GOLD = "#fdfcf7", "#c8202f", "#1b1d24", "#274b9c", "#e2ae3c"

# Each suit fills the square from -10 to 10.
_SUITS = {
    "C": "M0-10a4.7 4.7 0 0 1 3.7 7.6A4.7 4.7 0 1 1 1 3.9Q1.3 8 3.6 10H-3.6Q-1.3 8-1 3.9"
    "A4.7 4.7 0 1 1-3.7-2.4A4.7 4.7 0 0 1 0-10Z",
    "D": "M0-10.5Q3.4-4.6 8 0Q3.4 4.6 0 10.5Q-3.4 4.6-8 0Q-3.4-4.6 0-10.5Z",
    "H": "M0 10C-3 5-9.6 1-9.6-4.4C-9.6-10.4-1.6-11.4 0-5C1.6-11.4 9.6-10.4 9.6-4.4"
    "C9.6 1 3 5 0 10Z",
    "S": "M0-10.5C3-5.6 9.2-2.6 9.2 2.2C9.2 7 3 8 .9 3.8Q1.2 8 3.6 10H-3.6Q-1.2 8-.9 3.8"
    "C-3 8-9.2 7-9.2 2.2C-9.2-2.6-3-5.6 0-10.5Z",
}
# Each rank is about 8 wide and 12 high, from its top left corner.
_RANKS = {
    "A": "M-.3 12L4 0L8.3 12M1.2 8.3H6.8",
    "2": "M.5 3C.7-1 7.6-1 7.6 3.2C7.6 6.4 1 8 .5 12H7.8",
    "3": "M.8 0H7.2L3.6 4.6C9.4 4.4 9 12.1 3.8 12.1Q1.4 12.1.4 10.2",
    "4": "M6 12V0L-.2 8.6H8.3",
    "5": "M7.2 0H1.6L1 5.4C9.6 1.4 9.8 12.1 3.8 12.1Q1.4 12.1.4 10.3",
    "6": "M6.6.5C2.6-1.4.3 2 .3 8.2A3.7 3.8 0 0 0 7.7 8.2A3.7 3.7 0 0 0 .3 8.2",
    "7": "M.2 0H7.8Q3.6 5.6 3 12",
    "8": "M4 5.4A3.1 2.75 0 0 1 4-.1A3.1 2.75 0 0 1 4 5.4A3.7 3.35 0 0 0 4 12.1"
    "A3.7 3.35 0 0 0 4 5.4",
    "9": "M1.4 11.5C5.4 13.4 7.7 10 7.7 3.8A3.7 3.8 0 0 0 .3 3.8A3.7 3.7 0 0 0 7.7 3.8",
    "T": "M-1.1 0V12M2.7 3.2C2.7-1.1 8.9-1.1 8.9 3.2V8.8C8.9 13.1 2.7 13.1 2.7 8.8Z",
    "J": "M6.6 0V8.4C6.6 13.3.8 13.3.8 8.8",
    "Q": "M0 4C0-1.4 8-1.4 8 4V8C8 13.4 0 13.4 0 8ZM4.4 8.6L8.6 13",
    "K": "M.6 0V12M7.6 0L.8 7.4M3.2 5L8 12",
}
# The pips of a card's upper half, which the lower half repeats, and then the others.
_LEFT, _MIDDLE, _RIGHT, _CENTRE = 24, CARD_WIDTH // 2, 46, CARD_HEIGHT // 2
_CORNERS = [(_LEFT, 28), (_RIGHT, 28)]
_INNER = [(_LEFT, 42), (_RIGHT, 42)]
_WAIST = [(_LEFT, _CENTRE), (_RIGHT, _CENTRE)]
_PIPS = {
    "2": ([(_MIDDLE, 28)], []),
    "3": ([(_MIDDLE, 28)], [(_MIDDLE, _CENTRE)]),
    "4": (_CORNERS, []),
    "5": (_CORNERS, [(_MIDDLE, _CENTRE)]),
    "6": (_CORNERS, _WAIST),
    "7": (_CORNERS, [*_WAIST, (_MIDDLE, 38)]),
    "8": ([*_CORNERS, (_MIDDLE, 38)], _WAIST),
    "9": (_CORNERS + _INNER, [(_MIDDLE, _CENTRE)]),
    "T": ([*_CORNERS, *_INNER, (_MIDDLE, 35)], []),
}
# What a jack, a queen and a king wear on the head, and the colour and shape of their hair.
_COURTS = {
    "J": ("M28.5 30L28 25.5Q37 21 43 26L41.5 30Z", GOLD, "M29 29H41L42 37H28Z"),
    "Q": ("M30 30L28 24L32 26.5L35 22.5L38 26.5L42 24L40 30Z", "#8a4b1f", "M29 29H41L44 43H26Z"),
    "K": ("M29 30V22.5L32 26L35 22.5L38 26L41 22.5V30Z", "#9aa0ab", "M29 29H41V38L35 46L29 38Z"),
}


def suit_shape(suit: str, x: float, y: float, size: float) -> str:
    """A suit's sign, centred there, in the fill of its parent."""
    return f'<path d="{_SUITS[suit]}" transform="translate({x} {y}) scale({size / 20:.3g})"/>'


def rank_shape(rank: str, x: float, y: float, scale: float, colour: str) -> str:
    return (
        f'<path d="{_RANKS[rank]}" transform="translate({x} {y}) scale({scale})" fill="none" '
        f'stroke="{colour}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/>'
    )


def card_outline(paint: str, inset: float = 0.5) -> str:
    width, height = CARD_WIDTH - 2 * inset, CARD_HEIGHT - 2 * inset
    box = f'x="{inset}" y="{inset}" width="{width:g}" height="{height:g}"'
    return f'<rect {box} rx="{max(6 - inset, 2):g}" {paint}/>'


@functools.cache
def card_shapes(card: Card) -> str:
    blank = card_outline(f'fill="{PAPER}" stroke="#6f746f"')
    if card.name is None:
        return blank + _back()
    shade = card_outline(f'fill="{BLUE}" fill-opacity=".3"') if card.face_down else ""
    return blank + _face(*card.name) + shade


def _face(rank: str, suit: str) -> str:
    colour = RED if suit in "DH" else BLACK
    # The suit stands beside the rank for a column, and beneath it for a fan.
    half = rank_shape(rank, 5.5, 4.5, 1, colour) + suit_shape(suit, 9.5, 25.5, 11)
    whole = suit_shape(suit, 59.5, 10.5, 13)
    if rank == "A":
        whole += suit_shape(suit, _MIDDLE, _CENTRE, 34)
    elif rank in _COURTS:
        half += _figure(rank, colour)
        whole += (
            f'<rect x="19" y="20" width="32" height="58" rx="2" fill="#f8ecc9" stroke="{GOLD}"/>'
        )
    else:
        size = 12 if rank in "789T" else 14
        mirrored, single = ("".join(suit_shape(suit, *at, size) for at in p) for p in _PIPS[rank])
        half, whole = half + mirrored, whole + single
    turned = f'<g transform="rotate(180 {_MIDDLE} {_CENTRE})">{half}</g>'
    return f'<g fill="{colour}">{whole}{half}{turned}</g>'


def _figure(rank: str, colour: str) -> str:
    hat, hair_colour, hair = _COURTS[rank]
    robe = colour if colour == RED else BLUE
    return (
        f'<path d="M21 49.2Q21 40 35 39Q49 40 49 49.2Z" fill="{robe}"/>'
        f'<path d="M28 40.5L33 49M42 40.5L37 49" fill="none" stroke="{GOLD}" stroke-width="2"/>'
        f'<path d="{hair}" fill="{hair_colour}"/>'
        '<path d="M31 29H39V35C39 41 31 41 31 35Z" fill="#f6d2ae"/>'
        f'<path d="M32.4 32.4h1.4v1.4h-1.4ZM36.2 32.4h1.4v1.4h-1.4Z" fill="{BLACK}"/>'
        f'<path d="{hat}" fill="{robe if rank == "J" else GOLD}" stroke="#6b4a12" '
        'stroke-width=".6"/>'
    )


def _back() -> str:
    lattice = "".join(
        f"M{x} {y - 5}l4 5l-4 5l-4-5Z" for x in range(11, 60, 8) for y in range(14, 85, 10)
    )
    return (
        card_outline(f'fill="{BLUE}"', inset=3.5)
        + f'<path d="{lattice}" fill="#4a72c9"/>'
        + card_outline('fill="none" stroke="#b9c9ee" stroke-width=".8"', inset=6.5)
    )
