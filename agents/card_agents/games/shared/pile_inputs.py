"""What the solitaires' further inputs share: how the cards of a pile lie on one another."""

from card_agents.games.shared.card_graph import (
    NOWHERE,
    RANK,
    follow,
    home_in_suit,
    rank_gap,
    suit_gap,
)
from card_envs.cards import DECK, CardSet
from card_envs.compiled import rule
from card_envs.compiled.primitives import cards_at, count, scratch_table
from card_envs.compiled.vectors import (
    Vector,
    at_least,
    at_most,
    card_row,
    choose,
    gather,
    store,
    where_positive,
)

GAPS = 51  # The highest that `gap` gives.


@rule
def same(left: Vector, right: Vector, value: Vector) -> Vector:
    """The value where the two rows agree, and else 0."""
    return where_positive(at_least(left - right, right - left), choose(0, 0, 0), value)


@rule
def neighbours(piles: Vector, depths: Vector, last_pile: int) -> tuple[Vector, Vector]:
    """The links to the card beneath each card, and to the one above it. Pile 0 is no pile.

    The piles are laid end to end, each from its top. Only the last may have unknown cards on top.
    """
    table, starts, line, size = scratch_table(), scratch_table(), scratch_table(), 0
    piles = choose(DECK, piles, 0)
    store(table, 0, piles)
    for pile in range(1, last_pile + 1):
        starts[pile], size = size, size + count(cards_at(table, pile))
    places = where_positive(piles, gather(card_row(starts, 0), piles) + depths, NOWHERE)
    store(table, 0, places)
    store(line, 0, choose(0, 0, 0))
    for card in range(52):
        line[table[card] & 63] = card + 1
    line[NOWHERE] = 0
    links = card_row(line, 0)
    beneath = where_positive(piles, gather(links, places + 1), 0)
    above = gather(links, places - 1)
    return same(follow(beneath, piles), piles, beneath), same(follow(above, piles), piles, above)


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
