"""FreeCell's table as it lies, with nothing worked out."""

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import write_cards, write_table
from card_envs.games.freecell.rules import FreeCell, Options, free_cells, in_cells
from card_envs.games.freecell.view import OBSERVATION as FEATURES
from card_envs.games.shared.solitaire import tops
from card_envs.layout import Layout

OBSERVATION = Layout(
    *FEATURES.pick("home", "in_cell", "uncovered", "column", "covered_by", "free_cells")
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def observe(game: FreeCell, seat: int, out: Array) -> None:
    write_cards(out, AT.home, game.home)
    write_cards(out, AT.in_cell, in_cells(game))
    write_cards(out, AT.uncovered, tops(game))
    write_table(out, AT.column, game.pile, game.in_columns)
    write_table(out, AT.covered_by, game.depth, game.in_columns)
    out[AT.free_cells] = free_cells(game)
