"""FreeCell's table."""

from card_envs.games.freecell.notation import position
from card_envs.games.freecell.rules import COLUMNS, FreeCell
from card_envs.games.shared import solitaire_scene as shared
from card_envs.scene import Pile, Scene, face_up

_PLACES = shared.places_across(COLUMNS, 100)


def scene(game: FreeCell, seat: int | None) -> Scene:
    table = position(game)
    cells = [
        Pile(face_up(table["cells"][cell : cell + 1]), _PLACES[cell] - 14, shared.TOP, label="cell")
        for cell in range(game.cells)
    ]
    foundations = shared.foundation_piles(table["foundations"], [x + 14 for x in _PLACES[4:]])
    columns = shared.column_piles([face_up(cards) for cards in table["columns"]], _PLACES)
    return Scene([cells + foundations, columns], shared.progress(game))
