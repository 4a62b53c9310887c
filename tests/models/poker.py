"""Poker hands by brute force: every wild card is tried as every rank."""

import functools
from collections import Counter
from itertools import combinations_with_replacement

ORDER = "23456789TJQKA"
CLASSES = [
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
    "five of a kind",
]
BY_GROUPS = {
    (5,): "five of a kind",
    (4, 1): "four of a kind",
    (3, 2): "full house",
    (3, 1, 1): "three of a kind",
    (2, 2, 1): "two pair",
    (2, 1, 1, 1): "pair",
}


def plain_value(ranks, suited):
    """Five ranks as (class, the ranks in the order in which they settle ties)."""
    copies = Counter(ranks)
    ranks = sorted(copies, key=lambda rank: (copies[rank], rank), reverse=True)
    if len(ranks) < 5:
        return CLASSES.index(BY_GROUPS[tuple(copies[rank] for rank in ranks)]), ranks
    if ranks == [12, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    if ranks[0] - ranks[4] == 4:
        return CLASSES.index("straight flush" if suited else "straight"), ranks
    return CLASSES.index("flush" if suited else "high card"), ranks


@functools.cache
def best_value(naturals, suited):
    fillings = combinations_with_replacement(range(13), 5 - len(naturals))
    return max(plain_value(naturals + filling, suited) for filling in fillings)


def value(hand, wilds):
    """A tuple that compares as the hand of five card names does. It starts with the class."""
    naturals = [card for card in hand if card[0] not in wilds]
    ranks = tuple(sorted(ORDER.index(card[0]) for card in naturals))
    suited = len({card[1] for card in naturals}) <= 1
    return (*best_value(ranks, suited), len(naturals))
