"""What lies where on a table. Each game's `scene(game, seat)` gives one, and `render` paints it.

A scene holds only what the seat may see, so no painter can show more. Seat None sees all cards.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

# In pixels. Video encoders want multiples of 16.
WIDTH, HEIGHT = 896, 608
CARD_WIDTH, CARD_HEIGHT = 70, 98


class Card(NamedTuple):
    name: str | None  # None if the seat cannot see it.
    face_down: bool = False  # With a name, it is painted face up but shaded.


BACK = Card(None, face_down=True)


class Spread(Enum):
    """How the cards of a pile are laid out in a picture.

    Attributes:
        SQUARED: A stack, of which only the top card shows.
        DOWN: A column that runs down the picture.
        ACROSS: A fan that starts at the pile's left edge.
        CENTRED: A fan in the middle of the pile's `room`.
    """

    SQUARED = "only the top card shows"
    DOWN = "a column"
    ACROSS = "a fan, from its left edge"
    CENTRED = "a fan, in the middle of its room"


class Pile(NamedTuple):
    """A pile of cards in a `Scene`. Lengths are in pixels, and a card measures 70 by 98.

    Attributes:
        cards: The cards from bottom to top, as `face_up` and `face_down` give them. Join the two
            kinds with `+`.
        x: The distance from the picture's left edge to the pile.
        y: The distance from the picture's top edge to the pile.
        spread: How the cards are laid out.
        room: The most space that the pile may take along its spread. The cards move closer
            together to fit, so a column or a fan needs more room than one card.
        label: The text under the pile.
        place: What marks an empty pile: `""` for an outline, a suit or rank for an outline
            with that sign, or None for nothing.
        scale: The cards' size, as a multiple of the usual size.
        pitch: The distance between two face-up cards where there is room, before scaling.
    """

    cards: tuple[Card, ...]  # From bottom to top.
    x: int  # The top left corner of its room.
    y: int
    spread: Spread = Spread.SQUARED
    room: int = 0  # The most that it may measure along its spread; cards close up to fit.
    label: str = ""
    place: str | None = ""  # What marks it when empty: an outline, with a suit or rank, or None.
    scale: float = 1.0
    pitch: int = 21  # From one face-up card to the next where there is room, before scaling.


class Plate(NamedTuple):
    """A name with a line beneath, such as a seat's or the pot's."""

    name: str
    detail: str
    x: int  # Its centre.
    y: int
    lit: bool = False
    chips: float = 0  # Stacked above it.


Row = Sequence[Pile | Plate]


class Scene(NamedTuple):
    """What one seat sees of a game, ready to be drawn as text or in 896 by 608 pixels.

    Attributes:
        rows: A list of rows. Each row is a list of one or more piles. Text output prints the rows
            one under another, and pictures place each pile by its `x` and `y`.
        notes: A list of short strings, such as `["pot 4", "move 12"]`. They are shown on one
            line, after the game's title.
        oval: Whether to draw an oval table.

    Example:
        >>> hand = Pile(face_up(["AS", "7H"]), 40, 400, Spread.ACROSS, room=300, label="hand")
        >>> scene = Scene(rows=[[hand]], notes=["move 0"])
    """

    rows: Sequence[Row]  # Text goes by the rows, pictures by the coordinates.
    notes: Sequence[str]
    oval: bool = False


def face_up(names: Iterable[str]) -> tuple[Card, ...]:
    """Make face-up cards for a `Pile`.

    Args:
        names: The cards' names, from bottom to top.

    Returns:
        The cards, as a tuple.
    """
    return tuple(map(Card, names))


def face_down(names: Sequence[str], shown: bool) -> tuple[Card, ...]:
    """Make face-down cards for a `Pile`.

    Args:
        names: The cards' names, from bottom to top.
        shown: Whether the viewer may see the cards. If so, they are drawn face up but shaded.
            If not, the result holds no names.

    Returns:
        The cards, as a tuple.
    """
    return tuple(Card(name, face_down=True) if shown else BACK for name in names)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
