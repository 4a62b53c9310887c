"""What the solitaires' card graphs share. Each function gives a card row."""

import numpy as np

from card_envs.cards import CLUBS, DIAMONDS, HEARTS, SPADES, CardSet, without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import LANES, count, first, scratch_table
from card_envs.compiled.vectors import Vector, card_row, choose, gather, store, where_positive
from card_envs.games.shared.solitaire import Solitaire, tops

_LANES = np.arange(LANES)
RANK = (_LANES % 13).astype(np.int8)
SUIT = (_LANES // 13).astype(np.int8)
_PAIRS_BEFORE = (_LANES % 13 * (_LANES % 13 + 1) // 2).astype(np.int8)
_SUIT_START = (_LANES // 13 * 13).astype(np.int8)
_SUIT_GAPS = np.array(
    [
        0 if own == other else 1 if own + other == 3 else 2
        for own in range(4)
        for other in range(16)
    ],
    np.int8,
)
RANKS_AND_DISTANCES = 90  # The highest that `rank_and_distance` gives.
NOWHERE = LANES - 1


@rule
def copy_links(out: Array, start: int, links: Array) -> None:
    for place in range(len(links)):
        out[start + place] = links[place]


@rule
def follow(links: Vector, values: Vector) -> Vector:
    """The value of the card that each links to. Its last lane serves for no card."""
    return gather(values, links - 1)


@rule
def home_in_suit(home: CardSet) -> Vector:
    minor = choose(CLUBS, count(home & CLUBS), count(home & DIAMONDS))
    return choose(HEARTS, count(home & HEARTS), choose(SPADES, count(home & SPADES), minor))


@rule
def rank_and_distance(home: CardSet) -> Vector:
    """One number for a card's rank and for how many of its suit are home before it."""
    return choose(home, 0, card_row(_PAIRS_BEFORE, 0) + home_in_suit(home))


@rule
def next_home_in_suit(home: CardSet) -> Vector:
    return choose(home, 0, card_row(_SUIT_START, 0) + home_in_suit(home) + 1)


@rule
def lined_up(game: Solitaire, known: CardSet, pile: CardSet) -> tuple[Vector, Vector]:
    """Lay the columns end to end, each from its top, and after them one further pile.

    Gives each known card's place in that line, and the link to the card at each place.
    """
    starts, size, bottoms = scratch_table(), 0, game.bottoms
    store(starts, 0, choose(0, 0, 0))
    while bottoms:
        bottom, bottoms = first(bottoms) & 63, without_first(bottoms)
        starts[game.pile[bottom] & 63] = size
        size += int(game.depth[bottom]) + 1
    before = choose(pile, size, gather(card_row(starts, 0), card_row(game.pile, 0)))
    places = choose(known & (game.in_columns | pile), before + card_row(game.depth, 0), NOWHERE)

    table, line = scratch_table(), scratch_table()
    store(table, 0, places)
    store(line, 0, choose(0, 0, 0))
    for card in range(52):
        line[table[card] & 63] = card + 1
    line[NOWHERE] = 0
    return places, card_row(line, 0)


@rule
def ends_of_columns(game: Solitaire, ends: CardSet) -> Vector:
    """For each card, the link to the one of these cards that lies in its pile."""
    by_pile = scratch_table()
    store(by_pile, 0, choose(0, 0, 0))
    while ends:
        card, ends = first(ends) & 63, without_first(ends)
        by_pile[game.pile[card] & 63] = card + 1
    return gather(card_row(by_pile, 0), card_row(game.pile, 0))


@rule
def neighbours_in_columns(game: Solitaire, known: CardSet) -> tuple[Vector, Vector]:
    """The links to the card beneath each card, and to the one above it."""
    places, line = lined_up(game, known, 0)
    beneath = choose(known & ~game.bottoms, gather(line, places + 1), 0)
    return beneath, choose(known & ~tops(game), gather(line, places - 1), 0)


@rule
def rank_gap(links: Vector) -> Vector:
    """13 more than the linked card's rank less the card's own, or 0 without a link."""
    ranks = card_row(RANK, 0)
    return where_positive(links, 13 + follow(links, ranks) - ranks, 0)


@rule
def suit_gap(links: Vector) -> Vector:
    """0 for the linked card's suit, 1 for its colour, and else 2. It is 0 without a link."""
    suits = card_row(SUIT, 0)
    gaps = gather(card_row(_SUIT_GAPS, 0), 16 * suits + follow(links, suits))
    return where_positive(links, gaps, 0)
