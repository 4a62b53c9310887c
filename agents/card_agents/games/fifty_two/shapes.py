"""Exact sums over every way to complete a hand, for all of its discards at once.

A hand's strength depends only on its *shape*: its ranks, and whether its natural cards mix suits.
Sets of up to five cards have some 17,000 shapes, so one small table holds a value's sum over all
hands that contain a set. Inclusion and exclusion then leave out the hands that hold a discard.
"""

import functools
import itertools
import math

import numpy as np

from card_envs.cards import ALL_RANKS, CLUBS, cards_of_ranks, holds, only, without_first
from card_envs.compiled import Array, kernel, routine, rule
from card_envs.compiled.primitives import count, first, scratch
from card_envs.poker import HAND_SIZE, hand_strength

SUBSETS = 1 << HAND_SIZE  # Each is a bit for each card of a hand, from its lowest-numbered.
WHOLE_HAND = SUBSETS - 1
# For each subset, a bit for each subset that lies within it.
_WITHIN = np.array(
    [sum(1 << part for part in range(SUBSETS) if not part & ~whole) for whole in range(SUBSETS)]
)
DRAWS = np.array([math.comb(52 - HAND_SIZE, drawn) for drawn in range(HAND_SIZE + 1)])


def _rank_patterns() -> tuple[Array, Array]:
    """One card set for each choice of up to five ranks, and what each grows into by a rank."""
    patterns, grown = [0], []
    numbers = {0: 0}
    for cards in patterns:
        if count(cards) == HAND_SIZE:
            break
        row = []
        for rank in range(13):
            unused = cards_of_ranks(only(rank)) & ~cards
            larger = cards | unused & -unused
            if larger not in numbers:
                numbers[larger] = len(patterns)
                patterns.append(larger)
            row.append(numbers[larger])
        grown.append(row)
    return np.array(patterns), np.array(grown, np.int16)


_PATTERNS, _GROWN = _rank_patterns()
# A shape is twice its pattern's number, plus one if it mixes suits. Whole hands come last.
SHAPES, PARTIAL_SHAPES = 2 * len(_PATTERNS), 2 * len(_GROWN)


@functools.cache
def distinct_hands() -> tuple[Array, Array]:
    """The 134,459 hands that differ by more than the suits' names, and how many each stands for."""
    rank_sets = np.arange(ALL_RANKS + 1)
    hands, copies = [], []
    for sizes in itertools.combinations_with_replacement(range(HAND_SIZE + 1), 4):
        if sum(sizes) == HAND_SIZE:
            choices = [rank_sets[np.bitwise_count(rank_sets) == size] for size in sizes]
            suits = [grid.ravel() for grid in np.meshgrid(*choices)]
            ordered, alike, run = np.ones(len(suits[0]), bool), np.ones_like(suits[0]), 1
            for suit in range(1, 4):
                if sizes[suit] == sizes[suit - 1]:
                    ordered &= suits[suit] >= suits[suit - 1]
                run = run * (suits[suit] == suits[suit - 1]) + 1
                alike *= run
            hands.append(sum(suits[suit][ordered] << 13 * suit for suit in range(4)))
            copies.append(math.factorial(4) // alike[ordered])
    return np.concatenate(hands), np.concatenate(copies)


@kernel
def fill_strengths(wild_ranks: int, strengths: Array) -> None:
    """The strength of each shape of a whole hand."""
    for shape in range(PARTIAL_SHAPES, SHAPES):
        cards = int(_PATTERNS[shape // 2])
        naturals = cards & ~cards_of_ranks(wild_ranks)
        if shape % 2 and naturals and not naturals & ~CLUBS:
            cards += only(first(naturals) + 13) - only(first(naturals))
        strengths[shape] = hand_strength(cards, wild_ranks)


@rule
def _next_cards(shape: int, rank: int, wild_ranks: int) -> tuple[int, int, int]:
    """The unmixed shape with one more of a rank, and how many cards lead to it and to its twin."""
    cards = int(_PATTERNS[shape // 2])
    left = 4 - count(cards & cards_of_ranks(only(rank)))
    if shape % 2:
        unmixed = 0
    elif holds(wild_ranks, rank) or not cards & ~cards_of_ranks(wild_ranks):
        unmixed = left
    else:
        unmixed = int(left == 4)
    return 2 * int(_GROWN[shape // 2, rank]), unmixed, left - unmixed


@kernel
def sum_over_completions(wild_ranks: int, sums: Array) -> None:
    """Given whole numbers for the whole hands, give each smaller set the sum of its hands'."""
    for shape in range(PARTIAL_SHAPES - 1, -1, -1):
        total = 0
        for rank in range(13):
            larger, unmixed, mixed = _next_cards(shape, rank, wild_ranks)
            total += unmixed * sums[larger] + mixed * sums[larger + 1]
        sums[shape] = total // (HAND_SIZE - count(_PATTERNS[shape // 2]))


@kernel
def spread_over_completions(wild_ranks: int, weights: Array) -> None:
    """The reverse: add each smaller set's weight to every hand that contains it."""
    for shape in range(PARTIAL_SHAPES):
        share = weights[shape] / (HAND_SIZE - count(_PATTERNS[shape // 2]))
        for rank in range(13):
            larger, unmixed, mixed = _next_cards(shape, rank, wild_ranks)
            if unmixed + mixed:
                weights[larger] += unmixed * share
                weights[larger + 1] += mixed * share


@routine
def subset_shapes(cards: int, wild_ranks: int, shapes: Array) -> None:
    """The shape of each subset of a hand."""
    patterns, wild_places, by_suit = scratch(), 0, 0
    patterns[0] = 0
    for place in range(HAND_SIZE):
        suit, rank = first(cards) // 13, first(cards) % 13
        wild_places |= int(holds(wild_ranks, rank)) << place
        by_suit |= only(HAND_SIZE * suit + place)
        for smaller in range(1 << place):
            patterns[smaller + (1 << place)] = _GROWN[np.uintp(patterns[smaller]), rank]
        cards = without_first(cards)
    unmixed = 0
    for suit in range(4):
        unmixed |= _WITHIN[(by_suit >> HAND_SIZE * suit | wild_places) & WHOLE_HAND]
    for subset in range(SUBSETS):
        shapes[subset] = 2 * patterns[subset] + int(not holds(unmixed, subset))


@routine
def totals_by_kept(cards: int, wild_ranks: int, sums: Array, totals: Array) -> None:
    """For each subset kept, the sum over all hands that the other 47 cards can make of it."""
    subset_shapes(cards, wild_ranks, totals)
    for kept in range(SUBSETS):
        totals[kept] = sums[np.uintp(totals[kept])]
    for place in range(HAND_SIZE):
        for index in range(SUBSETS // 2):
            kept = index + (index >> place << place)  # A 0 put in at this place.
            totals[kept] -= totals[kept + (1 << place)]


@rule
def discarded(cards: int, kept: int) -> int:
    """The cards of a hand that a subset leaves out."""
    discards = 0
    for place in range(HAND_SIZE):
        discards |= (cards & -cards) * (1 - (kept >> place & 1))
        cards = without_first(cards)
    return discards


@rule
def kept_of(cards: int, discards: int) -> int:
    """The subset of a hand that is left without these cards."""
    kept = 0
    for place in range(HAND_SIZE):
        kept |= int(not holds(discards, first(cards))) << place
        cards = without_first(cards)
    return kept
