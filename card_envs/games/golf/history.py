"""A game of Golf so far: the table, and each card in the order in which it came to the waste."""

from card_envs.cards import holds, without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import count, first
from card_envs.games.golf import raw
from card_envs.games.golf.rules import Golf, Options, waste
from card_envs.layout import CARDS, Layout, Part

HISTORY = Layout(
    *raw.OBSERVATION.parts,
    Part("waste_place", CARDS, "the card's place in the waste, from 1 for the bottom card", 52),
    Part("played", CARDS, "the card came to the waste from a column"),
)
AT = HISTORY.starts()


def history_layout(options: Options) -> Layout:
    return HISTORY


@rule
def observe_history(game: Golf, seat: int, out: Array) -> None:
    raw.observe(game, seat, out)
    cards, size = waste(game), count(waste(game))
    while cards:
        card, cards = first(cards), without_first(cards)
        out[AT.waste_place + card] = size - game.depth[card]
        out[AT.played + card] = holds(game.home, card)
