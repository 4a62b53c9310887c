"""What a FreeCell player sees, which is everything."""

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import write_cards, write_table
from card_envs.games.freecell.rules import (
    COLUMNS,
    FreeCell,
    Options,
    empty_columns,
    free_cells,
    in_cells,
)
from card_envs.games.shared.alternating import supports
from card_envs.games.shared.solitaire import covering_next_home, next_home, tops
from card_envs.layout import CARDS, ONE, Layout, Part

OBSERVATION = Layout(
    Part("home", CARDS, "the card is on a foundation"),
    Part("in_cell", CARDS, "the card is in a cell"),
    Part("uncovered", CARDS, "the card is on top of a column"),
    Part("column", CARDS, "the card's column, from 1", COLUMNS),
    Part("covered_by", CARDS, "how many cards cover the card in its column", 18),
    Part("at_bottom", CARDS, "the card is at the bottom of its column"),
    Part("built", CARDS, "the card lies on a card that it fits on"),
    Part("in_top_run", CARDS, "the card is part of the run on top of its column"),
    Part("next_home", CARDS, "the card is the next one that its foundation takes"),
    Part("covers_next_home", CARDS, "a card marked in `next_home` lies somewhere beneath the card"),
    Part("wanted", CARDS, "a card in a cell, or the first card of a top run, fits on the card"),
    Part("free_cells", ONE, "the number of free cells", 4),
    Part("empty_columns", ONE, "the number of empty columns", COLUMNS),
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def observe(game: FreeCell, seat: int, out: Array) -> None:
    built, runs = game.on_minor | game.on_major, game.top_runs
    celled, uncovered, covering = in_cells(game), tops(game), covering_next_home(game)
    write_cards(out, AT.home, game.home)
    write_cards(out, AT.in_cell, celled)
    write_cards(out, AT.uncovered, uncovered)
    write_table(out, AT.column, game.pile, game.in_columns)
    write_table(out, AT.covered_by, game.depth, game.in_columns)
    write_cards(out, AT.at_bottom, game.bottoms)
    write_cards(out, AT.built, built)
    write_cards(out, AT.in_top_run, runs)
    write_cards(out, AT.next_home, next_home(game))
    write_cards(out, AT.covers_next_home, covering)
    write_cards(out, AT.wanted, supports(celled | (runs & ~built)))
    out[AT.free_cells] = free_cells(game)
    out[AT.empty_columns] = empty_columns(game)


@rule
def resample_hidden(game: FreeCell, seat: int, key: int) -> None:
    """No card is hidden."""
