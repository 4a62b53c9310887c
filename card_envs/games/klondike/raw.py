"""Klondike's table as it lies: the waste is squared up, but for as many cards as a draw turns."""

from card_envs.cards import DECK
from card_envs.compiled import Array, routine
from card_envs.compiled.primitives import cards_under, write_cards, write_table
from card_envs.games.klondike.rules import Options
from card_envs.games.klondike.state import (
    COLUMNS,
    Klondike,
    face_up,
    stock_size,
    talon,
    waste,
    waste_top,
)
from card_envs.games.klondike.view import OBSERVATION as FEATURES
from card_envs.games.shared.solitaire import tops
from card_envs.layout import CARDS, Layout, Part

OBSERVATION = Layout(
    *FEATURES.pick("home", "face_up", "uncovered", "column", "covered_by"),
    Part(
        "in_waste",
        CARDS,
        "the card is among the top `draw` cards of the waste; with `thoughtful`, anywhere in "
        "the waste",
    ),
    Part(
        "talon_place", CARDS, "for a visible card: how many cards of the talon come before it", 23
    ),
    *FEATURES.pick("face_down", "stock_size", "waste_size", "passes_left"),
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@routine
def observe(game: Klondike, seat: int, out: Array) -> None:
    shown, wasted, uncovered = face_up(game), waste(game), tops(game) | waste_top(game)
    fanned = wasted & ~cards_under(game.depth, game.waste_size - game.draw)
    in_sight = DECK if game.thoughtful else shown | fanned
    in_columns, in_talon = game.in_columns & in_sight, talon(game) & in_sight
    in_stock = stock_size(game)

    write_cards(out, AT.home, game.home)
    write_cards(out, AT.face_up, shown)
    write_cards(out, AT.uncovered, uncovered)
    write_table(out, AT.column, game.pile, in_columns)
    write_table(out, AT.covered_by, game.depth, in_columns)
    write_cards(out, AT.in_waste, wasted & in_sight)
    write_table(out, AT.talon_place, game.depth, in_talon)
    for index in range(COLUMNS):
        out[AT.face_down + index] = game.face_down_in[index + 1]
    out[AT.stock_size] = in_stock
    out[AT.waste_size] = game.waste_size
    out[AT.passes_left] = min(game.passes_left, 127)
