"""Golf as the value network sees it. Suits play no part, so cards are related by rank."""

import numpy as np

from card_agents.games.shared.card_graph import (
    RANK,
    ends_of_columns,
    follow,
    neighbours_in_columns,
    rank_gap,
)
from card_agents.networks.value.graph import CardGraph
from card_envs.cards import DECK, CardSet, of_rank, ranks_of
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import cards_under, count, scratch_table
from card_envs.compiled.vectors import (
    Vector,
    at_least,
    at_most,
    card_row,
    choose,
    gather,
    store,
    write_row,
)
from card_envs.games.golf.rules import Golf, playable_on, stock
from card_envs.layout import CARDS, ONE, Layout, Link, Part

LAYOUT = Layout(
    Part("state", CARDS, "in a column: how deep, and what is left of its rank", 75),
    Link("beneath", CARDS, "the card that it lies on"),
    Link("above", CARDS, "the card that lies on it"),
    Part("place", CARDS, "in its column, and how far its rank is from the ends", 109),
    Part("gap_beneath", CARDS, "to the rank of the card beneath, and its depth", 103),
    Part("gap_above", CARDS, "to the rank of the card above", 25),
    Part("gap_deeper", CARDS, "to that of the second card beneath", 25),
    Part("gap_to_waste", CARDS, "to that of the waste's top, and its depth", 79),
    Part("neighbours", (2, 52), "what is left of each rank beside its own", 90),
    Part("next_but_one", (2, 52), "the same, two ranks away", 90),
    Part("stock", CARDS, "the stock's size, and its depth", 84),
    Part("stock_size", ONE, "and whether a card is about to be shown", 33),
    Part("cards_left", ONE, "in the columns", 35),
)
AT = LAYOUT.starts()
_NO_RANK = 90
_PAIRS = np.array([size * (size + 1) // 2 for size in range(5)] + [0] * 59, np.int8)


@rule
def turned_up(before: Golf, after: Golf) -> CardSet:
    return 0 if before.thoughtful else stock(before) & ~stock(after)


@rule
def _left_of_ranks(game: Golf, unseen: CardSet) -> tuple[Vector, Vector]:
    """For each rank: its cards in the stock and in the columns, and how deep the nearest lies.

    Two places lie beyond each end, so a rank's own is 2 further on.
    """
    counts, summaries = scratch_table(), scratch_table()
    store(summaries, 0, choose(0, 0, _NO_RANK))
    nearest = choose(0, 0, 5)
    for depth in range(1, 6):
        nearest = nearest - choose(
            ranks_of(game.in_columns & cards_under(game.depth, depth)) << 2, 1, 0
        )
    for rank in range(13):
        laid, waiting = count(of_rank(game.in_columns, rank)), count(of_rank(unseen, rank))
        counts[rank + 2] = (laid + waiting) * (laid + waiting + 1) // 2 + laid
    ranks = (1 << 13) - 1 << 2
    left = choose(ranks, card_row(counts, 0), 0)
    store(summaries, 0, choose(ranks, 6 * left + nearest, _NO_RANK))
    if game.wrap:
        summaries[0], summaries[1] = summaries[13], summaries[14]
        summaries[15], summaries[16] = summaries[2], summaries[3]
    return left, card_row(summaries, 0)


@routine
def describe(game: Golf, turned: CardSet, out: Array) -> None:
    beneath, above = neighbours_in_columns(game, game.in_columns)
    ranks, depth = card_row(RANK, 0), choose(game.in_columns, card_row(game.depth, 0), 0)
    left, summaries = _left_of_ranks(game, stock(game) | turned)
    size = choose(game.in_columns, follow(ends_of_columns(game, game.bottoms), depth), 0)
    to_waste = at_least(ranks - game.waste_top % 13, game.waste_top % 13 - ranks)
    to_waste = choose(playable_on(game, game.waste_top), 14, 1 + to_waste)
    waiting = count(stock(game))

    write_row(out, AT.state, choose(game.in_columns, 1 + depth + 5 * gather(left, ranks + 2), 0))
    write_row(out, AT.beneath, beneath)
    write_row(out, AT.above, above)
    write_row(
        out, AT.place, gather(card_row(_PAIRS, 0), size) + depth + 15 * at_most(ranks, 12 - ranks)
    )
    write_row(out, AT.gap_beneath, rank_gap(beneath) + 26 * at_most(depth, 3))
    write_row(out, AT.gap_above, rank_gap(above))
    write_row(out, AT.gap_deeper, rank_gap(follow(beneath, beneath)))
    write_row(out, AT.gap_to_waste, 5 * choose(0 if turned else DECK, to_waste, 0) + depth)
    write_row(out, AT.neighbours, gather(summaries, ranks + 1))
    write_row(out, AT.neighbours + 52, gather(summaries, ranks + 3))
    write_row(out, AT.next_but_one, gather(summaries, ranks))
    write_row(out, AT.next_but_one + 52, gather(summaries, ranks + 4))
    write_row(out, AT.stock, 5 * waiting + depth)
    out[AT.stock_size], out[AT.cards_left] = 2 * waiting + (turned != 0), count(game.in_columns)


GRAPH = CardGraph(LAYOUT, describe, turned_up)
