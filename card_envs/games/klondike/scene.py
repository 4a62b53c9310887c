"""Klondike's table."""

from card_envs.games.klondike.notation import position
from card_envs.games.klondike.state import COLUMNS, Klondike
from card_envs.games.shared import solitaire_scene as shared
from card_envs.games.shared.solitaire_scene import BOTTOM, TOP
from card_envs.scene import WIDTH, Pile, Scene, Spread, face_down, face_up

_PLACES = shared.places_across(COLUMNS, 98)


def scene(game: Klondike, seat: int | None) -> Scene:
    table, shown = position(game), seat is None or bool(game.thoughtful)
    stock, waste = face_down(table["stock"][::-1], shown), face_up(table["waste"])
    columns = [
        face_down(cards[:down], shown) + face_up(cards[down:])
        for cards, down in zip(table["columns"], table["face_down"], strict=True)
    ]
    top = [
        Pile(stock, _PLACES[0], TOP, label=f"stock {len(stock)}"),
        Pile(waste[-game.draw :], _PLACES[1], TOP, Spread.ACROSS, 120, f"waste {len(waste)}"),
        *shared.foundation_piles(table["foundations"], _PLACES[3:]),
    ]
    rows = [top, shared.column_piles(columns, _PLACES, place="K")]
    if shown:
        room = BOTTOM - TOP - 20
        for cards, x, label in ((stock, 34, "whole stock"), (waste, WIDTH - 90, "whole waste")):
            if cards:
                rows.append([Pile(cards, x, TOP, Spread.DOWN, room, label, scale=0.8)])
    passes = f"pass {game.passes - game.passes_left:,} of {game.passes:,}"
    return Scene(rows, [*shared.progress(game), passes if game.passes else "unlimited passes"])
