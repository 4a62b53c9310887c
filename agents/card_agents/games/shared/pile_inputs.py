"""What the solitaires' further inputs share: how the cards of a pile lie on one another."""

import numpy as np

from card_agents.games.shared.card_graph import (
    RANK,
    follow,
    home_in_suit,
    rank_gap,
    suit_gap,
)
from card_envs.cards import DECK, CardSet
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import LANES, cards_at, scratch, scratch_table
from card_envs.compiled.vectors import (
    Vector,
    at_least,
    at_most,
    card_row,
    choose,
    convert,
    store,
)

GAPS = 51  # The highest that `gap` gives.
_PILE_ROOM, _MOST_PILES = 26, 18  # No pile is as long. With pile 0, they fit in 512 bytes.


@rule
def _clamped(values: Array, most: int) -> Vector:
    return convert(at_most(at_least(card_row(values, 0), 0), most), np.int16)


@rule
def next_in_piles(piles: Array, depths: Array, step: int) -> Vector:
    """The link to the card that lies `step` places deeper in each card's pile. Pile 0 is none."""
    grid, places, links = scratch().view(np.int8), scratch().view(np.int16), scratch_table()
    for start in range(0, len(grid), LANES):
        store(grid, start, choose(0, 0, 0))
    pile_starts = _PILE_ROOM * _clamped(piles, _MOST_PILES) + 1
    store(places, 0, pile_starts + _clamped(depths, _PILE_ROOM - 1))
    for card in range(52):
        grid[np.uintp(places[card])] = card + 1
    for card in range(52):
        links[card] = grid[np.uintp(places[card] + step)]
    return choose(DECK & ~cards_at(piles, 0), card_row(links, 0), 0)


@rule
def distance_from_home(home: CardSet) -> Vector:
    """How many cards of its suit must go home before each card can."""
    return choose(DECK & ~home, card_row(RANK, 0) - home_in_suit(home), 0)


@rule
def linked(links: Vector, values: Vector) -> Vector:
    """The value of the card that each links to, or 0."""
    return follow(links, choose(DECK, values, 0))


@rule
def most_beneath(beneath: Vector, values: Vector) -> Vector:
    """The highest value among the eight cards beneath each card, or 0."""
    most = linked(beneath, values)
    for _ in range(3):  # Each step looks twice as deep.
        most, beneath = at_least(most, linked(beneath, most)), linked(beneath, beneath)
    return most


@rule
def gap(links: Vector) -> Vector:
    """How the linked card stands to each card in rank, and whether it has another suit."""
    return rank_gap(links) + 26 * at_most(suit_gap(links), 1)
