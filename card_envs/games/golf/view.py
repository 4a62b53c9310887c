"""What a Golf player sees, and what stays hidden."""

from card_envs.cards import CardSet, only
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, write_cards, write_table
from card_envs.games.golf.rules import COLUMNS, Golf, Options, playable_on, stock
from card_envs.games.shared.solitaire import shuffle_hidden, tops
from card_envs.layout import CARDS, ONE, Layout, Part

OBSERVATION = Layout(
    Part("uncovered", CARDS, "the card is on top of a column"),
    Part("column", CARDS, "the card's column, from 1", COLUMNS),
    Part("covered_by", CARDS, "how many cards cover the card in its column", 4),
    Part("at_bottom", CARDS, "the card is at the bottom of its column"),
    Part("waste_top", CARDS, "the card is on top of the waste"),
    Part("fits_waste", CARDS, "the card is in a column, and has a rank that the waste takes now"),
    Part("in_stock", CARDS, "the card is in the stock, which holds every card not yet seen"),
    Part(
        "stock_place", CARDS, "with `thoughtful`: how many cards will be drawn before the card", 15
    ),
    Part("stock_size", ONE, "the number of cards in the stock", 16),
    Part("cards_left", ONE, "the number of cards in the columns", 35),
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def hidden(game: Golf) -> CardSet:
    return 0 if game.thoughtful else stock(game)


@rule
def observe(game: Golf, seat: int, out: Array) -> None:
    write_cards(out, AT.uncovered, tops(game))
    write_table(out, AT.column, game.pile, game.in_columns)
    write_table(out, AT.covered_by, game.depth, game.in_columns)
    write_cards(out, AT.at_bottom, game.bottoms)
    write_cards(out, AT.waste_top, only(game.waste_top))
    write_cards(out, AT.fits_waste, game.in_columns & playable_on(game, game.waste_top))
    write_cards(out, AT.in_stock, stock(game))
    write_table(out, AT.stock_place, game.depth, stock(game) & ~hidden(game))
    out[AT.stock_size] = count(stock(game))
    out[AT.cards_left] = count(game.in_columns)


@routine
def deal_hidden(game: Golf, key: int, turns: int) -> None:
    shuffle_hidden(game, hidden(game), key, turns)


@routine
def resample_hidden(game: Golf, seat: int, key: int) -> None:
    deal_hidden(game, key, 0)
