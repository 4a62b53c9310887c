"""Golf's table as it lies. Of the waste only the top card shows."""

from card_envs.cards import only
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import count, write_cards, write_table
from card_envs.games.golf.rules import Golf, Options, stock
from card_envs.games.golf.view import OBSERVATION as FEATURES
from card_envs.games.golf.view import hidden
from card_envs.games.shared.solitaire import tops
from card_envs.layout import CARDS, Layout, Part

OBSERVATION = Layout(
    *FEATURES.pick("uncovered", "column", "covered_by", "waste_top"),
    Part("in_stock", CARDS, "with `thoughtful`: the card is in the stock"),
    *FEATURES.pick("stock_place", "stock_size"),
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def observe(game: Golf, seat: int, out: Array) -> None:
    in_sight, in_stock = stock(game) & ~hidden(game), count(stock(game))
    write_cards(out, AT.uncovered, tops(game))
    write_table(out, AT.column, game.pile, game.in_columns)
    write_table(out, AT.covered_by, game.depth, game.in_columns)
    write_cards(out, AT.waste_top, only(game.waste_top))
    write_cards(out, AT.in_stock, in_sight)
    write_table(out, AT.stock_place, game.depth, in_sight)
    out[AT.stock_size] = in_stock
