"""The seats round a table. They stay where they are, whoever looks, and left is clockwise."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from card_envs.cards import RANKS
from card_envs.games.shared.table import Table
from card_envs.scene import WIDTH, Card, Pile, Plate, Spread

HAND_SCALE = 0.8
CENTRE_X, CENTRE_Y = WIDTH // 2, 290
_EDGE, _SIDE = 80, 106
MOST_WITHOUT_ENDS = 6


class Seat(NamedTuple):
    x: int  # Its middle.
    plate_y: int
    hand_y: int
    room: int


@functools.cache
def seats_round(players: int) -> list[Seat]:
    """From the bottom right. A crowded table also has a seat at each end."""
    ends = 2 if players > MOST_WITHOUT_ENDS else 0
    near = (players - ends) // 2

    def along(number: int, plate_y: int, hand_y: int) -> list[Seat]:
        width = (WIDTH - 2 * _EDGE) // number
        places = [_EDGE + width * index + width // 2 for index in range(number)]
        return [Seat(x, plate_y, hand_y, width - 14) for x in places]

    left, right = ([Seat(x, 236, 259, 164)] if ends else [] for x in (_SIDE, WIDTH - _SIDE))
    return [*along(near, 558, 456)[::-1], *left, *along(players - ends - near, 22, 46), *right]


def seat_row(
    game: Table, seat: int, cards: tuple[Card, ...], details: Sequence[str], lit: bool
) -> list[Pile | Plate]:
    """A seat's plate and its hand."""
    place = seats_round(int(game.num_players))[seat]
    name = f"player_{seat}" + " (dealer)" * int(seat == game.dealer)
    return [
        Plate(name, " · ".join(details), place.x, place.plate_y, lit),
        centred(cards, place.x, place.hand_y, place.room),
    ]


def second_pile(game: Table, seat: int, cards: tuple[Card, ...], label: str) -> Pile:
    """Small cards that a seat has laid on the table, between its hand and the middle."""
    place = seats_round(int(game.num_players))[seat]
    x, y = place.x, place.hand_y + 86
    if place.hand_y > CENTRE_Y:
        y = place.hand_y - 86
        if game.num_players > MOST_WITHOUT_ENDS:  # Clear of the seats at the ends.
            x += (CENTRE_X - x) // 5
    return centred(cards, x, y, place.room, label, scale=0.6)


def centred(
    cards: tuple[Card, ...], x: int, y: int, room: int, label: str = "", scale: float = HAND_SCALE
) -> Pile:
    return Pile(cards, x - room // 2, y, Spread.CENTRED, room, label, place=None, scale=scale)


def by_rank(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: RANKS.index(name[0]))


def chips(amount: float, sign: str = "") -> str:
    """An amount, short enough for a plate."""
    places = 0 if amount == round(amount) or abs(amount) >= 1000 else 2
    return f"{amount:{sign if amount else ''},.{places}f}"
