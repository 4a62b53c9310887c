"""What the policy network reads of Golf, beyond the observation."""

from typing import Any

import numpy as np

from card_agents.agent.heuristic import read_cards
from card_agents.games.shared.card_graph import rank_gap
from card_agents.games.shared.pile_inputs import linked, next_in_piles
from card_agents.networks.fast_policy.inputs import Inputs
from card_envs.cards import DECK, CardSet
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, cards_at, scratch_table
from card_envs.compiled.rank_rows import count_ranks
from card_envs.compiled.vectors import (
    Vector,
    at_most,
    card_row,
    choose,
    gather,
    where_positive,
    write_row,
)
from card_envs.games.golf.view import AT as SEEN
from card_envs.layout import CARDS, Layout, Link, Part

_FOR_EVERY_CARD = (
    Part("state", CARDS, "where it lies", 5),
    Part("gap_beneath", CARDS, "to the card beneath in rank, and whether the waste takes it", 51),
)
_FOR_MOVES = (
    Link("beneath", CARDS, "the card that it lies on"),
    Part("tops", CARDS, "the uncovered cards of its own rank and of the four nearest", 107),
    Part("columns", CARDS, "the cards in the columns, of its own rank and of the two next", 124),
    Part("stock", CARDS, "the same for the stock", 124),
    Part("bared_tops", CARDS, "`tops` for the card beneath", 107),
    Part("bared_stock", CARDS, "`stock` for the card beneath", 124),
    Part("gap_deeper", CARDS, "to the second card beneath in rank, and how many lie beneath", 103),
)
LAYOUT = Layout(*_FOR_EVERY_CARD, *_FOR_MOVES)
AT = LAYOUT.starts()
# For each card, the ranks from two below its own to two above.
_NEAR = ((np.arange(LANES) + np.arange(-2, 3)[:, None]) % 13).astype(np.int8).ravel()


@rule
def _by_rank(cards: CardSet) -> Vector:
    counts = scratch_table()
    count_ranks(counts, cards)
    return card_row(counts, 0)


@rule
def _near(counts: Vector, offset: int, most: int) -> Vector:
    return at_most(gather(counts, card_row(_NEAR, (2 + offset) * LANES)), most)


@rule
def _around(cards: CardSet) -> Vector:
    counts = _by_rank(cards)
    return _near(counts, -1, 4) + 5 * _near(counts, 0, 4) + 25 * _near(counts, 1, 4)


@routine
def write(seen: Array, out: Array, _: Any) -> float:
    # Reading may branch, and a vector that lives across a branch is slow. So all reads come first.
    in_stock, uncovered = read_cards(seen, SEEN.in_stock), read_cards(seen, SEEN.uncovered)
    waste_top, fits = (
        read_cards(seen, SEEN.waste_top),
        read_cards(seen, SEEN.fits_waste) & uncovered,
    )
    in_columns, depth = DECK & ~cards_at(seen[SEEN.column :], 0), card_row(seen, SEEN.covered_by)
    beneath = next_in_piles(seen[SEEN.column :], seen[SEEN.covered_by :], 1)
    deeper, counts = linked(beneath, beneath), _by_rank(uncovered)
    tops = _near(counts, -1, 2) + 3 * _near(counts, 0, 2) + 9 * _near(counts, 1, 2)
    tops, stock = tops + 27 * _near(counts, -2, 1) + 54 * _near(counts, 2, 1), _around(in_stock)
    elsewhere = choose(in_stock, 1, choose(waste_top, 2, 0))
    third = linked(deeper, beneath)
    further = where_positive(third, 1 + at_most(linked(third, beneath), 1), 0)

    write_row(out, AT.state, choose(in_columns, 3 + at_most(depth, 2), elsewhere))
    write_row(out, AT.gap_beneath, rank_gap(beneath) + choose(fits, 26, 0))
    write_row(out, AT.beneath, beneath)
    write_row(out, AT.tops, tops)
    write_row(out, AT.columns, _around(in_columns))
    write_row(out, AT.stock, stock)
    write_row(out, AT.bared_tops, linked(beneath, tops))
    write_row(out, AT.bared_stock, linked(beneath, stock))
    write_row(out, AT.gap_deeper, rank_gap(deeper) + 26 * further)
    return 1.0


INPUTS = Inputs(
    LAYOUT,
    write,
    replaces=(
        "uncovered",
        "column",
        "covered_by",
        "at_bottom",
        "waste_top",
        "fits_waste",
        "in_stock",
    ),
    for_moves=tuple(part.name for part in _FOR_MOVES),
)
