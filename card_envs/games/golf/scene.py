"""Golf's table."""

from card_envs.games.golf.notation import position
from card_envs.games.golf.rules import COLUMN_CARDS, COLUMNS, Golf
from card_envs.games.shared import solitaire_scene as shared
from card_envs.scene import Pile, Scene, Spread, face_down, face_up

_PLACES = shared.places_across(COLUMNS, 104)
_LOWER = 370
_WASTE_SHOWN = 6


def scene(game: Golf, seat: int | None) -> Scene:
    table, shown = position(game), seat is None or bool(game.thoughtful)
    stock, waste = face_down(table["stock"][::-1], shown), face_up(table["waste"])
    columns = shared.column_piles([face_up(cards) for cards in table["columns"]], _PLACES, y=70)
    lower = [
        Pile(stock, _PLACES[0], _LOWER, Spread.ACROSS, 380, f"stock {len(stock)}"),
        Pile(waste[-_WASTE_SHOWN:], _PLACES[4], _LOWER, Spread.ACROSS, 260, f"waste {len(waste)}"),
    ]
    return Scene([columns, lower], shared.progress(game, COLUMN_CARDS))
