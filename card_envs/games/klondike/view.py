"""What a Klondike player sees, and what stays hidden."""

from card_envs.cards import DECK, CardSet, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import (
    count,
    first,
    look_up,
    scratch_table,
    write_cards,
    write_table,
)
from card_envs.compiled.rank_rows import write_row
from card_envs.games.klondike.rules import Options, pass_has_had_a_chance
from card_envs.games.klondike.state import (
    COLUMNS,
    Klondike,
    face_up,
    has_pass_limit,
    is_last_pass,
    reached_by_drawing,
    stock_size,
    talon,
    waste,
    waste_top,
)
from card_envs.games.shared.alternating import supports
from card_envs.games.shared.solitaire import above, next_home, shuffle_hidden, tops
from card_envs.layout import CARDS, ONE, Layout, Part

OBSERVATION = Layout(
    Part("home", CARDS, "the card is on a foundation"),
    Part("face_up", CARDS, "the card is face up in a column"),
    Part("in_waste", CARDS, "the card is in the waste"),
    Part("in_stock", CARDS, "the card is known to be in the stock"),
    Part("uncovered", CARDS, "the card is on top of a column or of the waste"),
    Part("column", CARDS, "the card's column, from 1, if the player knows it", COLUMNS),
    Part("covered_by", CARDS, "how many cards cover the card in its column", 18),
    Part("face_down_in_column", CARDS, "how many cards are face down in the card's column", 6),
    Part("talon_place", CARDS, "how many cards of the talon come before the card", 23),
    Part(
        "reached_this_pass",
        CARDS,
        "the card is on top of the waste, or draws alone bring it there in this pass",
    ),
    Part(
        "reached_next_pass",
        CARDS,
        "draws alone bring the card to the top of the waste in the next pass",
    ),
    Part("turns_up", CARDS, "moving the card turns a face-down card up"),
    Part("at_bottom", CARDS, "moving the card empties a column"),
    Part("frees_for_home", CARDS, "the card lies on a face-up card that a foundation takes next"),
    Part(
        "wanted",
        CARDS,
        "a card marked in `turns_up`, `at_bottom` or `reached_this_pass` fits on the card",
    ),
    Part("face_down", (COLUMNS,), "the number of face-down cards in each column", 6),
    Part("empty_columns", ONE, "the number of empty columns", COLUMNS),
    Part("stock_size", ONE, "the number of cards in the stock", 24),
    Part("waste_size", ONE, "the number of cards in the waste", 24),
    Part(
        "passes_left",
        ONE,
        "the passes left after this one, capped at 127; 0 if there is no limit",
        127,
    ),
    Part("last_pass", ONE, "this is the last pass that the limit allows"),
    Part(
        "had_chance", ONE, "with `passes=None`: a card has moved in this pass, or could have moved"
    ),
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def hidden(game: Klondike) -> CardSet:
    return 0 if game.thoughtful else DECK & ~game.seen


@rule
def _frees_for_home(game: Klondike) -> CardSet:
    cards, buried = 0, next_home(game) & face_up(game) & ~tops(game)
    while buried:
        cards |= above(game, first(buried))
        buried = without_first(buried)
    return cards


@rule
def observe(game: Klondike, seat: int, out: Array) -> None:
    # All is worked out first, since after each write to `out` the record would be read anew.
    known, shown, wasted = DECK & ~hidden(game), face_up(game), waste(game)
    in_columns, in_talon = game.in_columns & known, talon(game) & known
    uncovered, frees_for_home = tops(game) | waste_top(game), _frees_for_home(game)
    this_pass = known & (waste_top(game) | reached_by_drawing(game, int(game.waste_size)))
    next_pass = known & reached_by_drawing(game, 0) & (0 if is_last_pass(game) else DECK)
    at_bottom, in_stock, last_pass = game.bottoms & shown, stock_size(game), is_last_pass(game)
    wanted = supports(game.on_face_down | at_bottom | this_pass)
    had_chance = not has_pass_limit(game) and pass_has_had_a_chance(game)
    face_down = scratch_table()
    look_up(face_down, game.pile, game.face_down_in)

    write_cards(out, AT.home, game.home)
    write_cards(out, AT.face_up, shown)
    write_cards(out, AT.in_waste, wasted)
    write_cards(out, AT.in_stock, in_talon & ~wasted)
    write_cards(out, AT.uncovered, uncovered)
    write_table(out, AT.column, game.pile, in_columns)
    write_table(out, AT.covered_by, game.depth, in_columns)
    write_table(out, AT.face_down_in_column, face_down, in_columns)
    write_table(out, AT.talon_place, game.depth, in_talon)
    write_cards(out, AT.reached_this_pass, this_pass)
    write_cards(out, AT.reached_next_pass, next_pass)
    write_cards(out, AT.turns_up, game.on_face_down)
    write_cards(out, AT.at_bottom, at_bottom)
    write_cards(out, AT.frees_for_home, frees_for_home)
    write_cards(out, AT.wanted, wanted)
    write_row(out, AT.face_down, game.face_down_in[1:])  # What follows overwrites the last 6.
    out[AT.empty_columns] = COLUMNS - count(game.bottoms)
    out[AT.stock_size] = in_stock
    out[AT.waste_size] = game.waste_size
    out[AT.passes_left] = min(game.passes_left, 127)
    out[AT.last_pass] = last_pass
    out[AT.had_chance] = had_chance


@routine
def deal_hidden(game: Klondike, key: int, turns: int) -> None:
    shuffle_hidden(game, hidden(game), key, turns)
    game.face_down = game.in_columns & ~game.seen


@routine
def resample_hidden(game: Klondike, seat: int, key: int) -> None:
    deal_hidden(game, key, 0)
