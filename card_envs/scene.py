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
    SQUARED = "only the top card shows"
    DOWN = "a column"
    ACROSS = "a fan, from its left edge"
    CENTRED = "a fan, in the middle of its room"


class Pile(NamedTuple):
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
    rows: Sequence[Row]  # Text goes by the rows, pictures by the coordinates.
    notes: Sequence[str]
    oval: bool = False


def face_up(names: Iterable[str]) -> tuple[Card, ...]:
    return tuple(map(Card, names))


def face_down(names: Sequence[str], shown: bool) -> tuple[Card, ...]:
    return tuple(Card(name, face_down=True) if shown else BACK for name in names)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
