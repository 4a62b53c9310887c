"""The parts of a table that the solitaires share."""

from collections.abc import Sequence

from card_envs.cards import SUITS
from card_envs.compiled.primitives import count
from card_envs.games.shared.solitaire import Solitaire
from card_envs.scene import CARD_WIDTH, HEIGHT, WIDTH, Card, Pile, Spread, face_up

TOP, BOTTOM = 26, HEIGHT - 44
COLUMNS_TOP = 152


def places_across(number: int, pitch: int) -> list[int]:
    """The left edges of a centred row of piles."""
    left = (WIDTH - (number - 1) * pitch - CARD_WIDTH) // 2
    return [left + index * pitch for index in range(number)]


def column_piles(
    columns: Sequence[tuple[Card, ...]],
    places: Sequence[int],
    y: int = COLUMNS_TOP,
    place: str = "",
) -> list[Pile]:
    return [
        Pile(cards, x, y, Spread.DOWN, BOTTOM - y, place=place)
        for cards, x in zip(columns, places, strict=True)
    ]


def foundation_piles(foundations: Sequence[Sequence[str]], places: Sequence[int]) -> list[Pile]:
    return [
        Pile(face_up(cards), x, TOP, place=suit)
        for cards, x, suit in zip(foundations, places, SUITS, strict=True)
    ]


def progress(game: Solitaire, cards_to_win: int = 52) -> list[str]:
    home = count(game.home)
    return [
        f"move {game.steps:,}",
        "won" if home == cards_to_win else f"{home} of {cards_to_win} home",
    ]
