"""Five-card poker hands with wild ranks.

A hand's *strength* is one number, and the higher one wins. From its highest bits down it holds the
class, the leading rank, the rank of a second group, the kickers and the number of natural cards.
Inside a strength, ranks run from the two (0) up to the ace (12).
"""

import re
from typing import Any

import numpy as np

from card_envs.cards import (
    ALL_RANKS,
    NAMES,
    RANKS,
    CardSet,
    cards_of_ranks,
    only,
    parse_pile,
    parse_rank,
)
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.primitives import count, first, last
from card_envs.errors import InputError, InputTypeError

__all__ = ["HAND_CLASSES", "evaluate_hands", "hand_class", "hand_strength"]

HAND_SIZE = 5
HAND_CLASSES = (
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
)
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH = range(6)
FULL_HOUSE, QUADS, STRAIGHT_FLUSH, FIVE_OF_A_KIND = range(6, 10)
ACE, FIVE = 12, 3

_CLASS, _LEAD, _SECOND, _KICKERS = 24, 20, 16, 3  # Where each part of a strength starts.
_WHEEL = 1 << ACE | 0b1111  # A-2-3-4-5
# The class by the size of the largest group. The second row has another pair beside that group.
_GROUPED = np.array(
    [
        [0, HIGH_CARD, PAIR, TRIPS, QUADS, FIVE_OF_A_KIND],
        [0, 0, TWO_PAIR, FULL_HOUSE, 0, 0],
    ]
)


@rule
def ace_high(cards: CardSet) -> CardSet:
    """The same cards, with each suit's ace moved from below its two to above its king."""
    aces = cards & cards_of_ranks(1)
    return (cards ^ aces) >> 1 | aces << ACE


@rule
def _strength(hand_class: int, lead: int, second: int, kickers: int) -> int:
    return hand_class << _CLASS | lead << _LEAD | second << _SECOND | kickers << _KICKERS


@rule
def _of_a_kind(ranks: int, twice: int, thrice: int, four_times: int, wilds: int) -> int:
    """The strength when every wild card joins the best group of equal ranks."""
    largest = twice if twice else ranks
    largest = thrice if thrice else largest
    largest = four_times if four_times else largest
    lead = last(largest)
    size = 1 + int(twice != 0) + int(thrice != 0) + int(four_times != 0) + wilds
    other_pair = twice & ~only(lead)
    hand_class = int(_GROUPED[int(other_pair != 0), size])
    return _strength(hand_class, lead, last(other_pair | 1), ranks & ~twice & ~only(lead))


@rule
def _straight_top(ranks: int) -> int:
    """The top of the highest straight that holds all these ranks, or 0 if none does."""
    top = min(first(ranks) + HAND_SIZE - 1, ACE)
    wheel = 0 if ranks & ~_WHEEL else FIVE
    return top if last(ranks) <= top else wheel


@rule
def _flush(ranks: int, wilds: int) -> int:
    for _ in range(wilds):
        ranks |= only(last(ALL_RANKS & ~ranks))
    return _strength(FLUSH, last(ranks), 0, ranks & ~only(last(ranks)))


@rule
def hand_strength(cards: CardSet, wild_ranks: int) -> int:
    """The strength of a set of exactly five cards. It checks nothing: see `evaluate_hands`."""
    naturals = ace_high(int(cards) & ~cards_of_ranks(int(wild_ranks)))
    if naturals == 0:
        return _strength(FIVE_OF_A_KIND, ACE, 0, 0)
    wilds = HAND_SIZE - count(naturals)
    c, d = naturals & ALL_RANKS, naturals >> 13 & ALL_RANKS
    h, s = naturals >> 26 & ALL_RANKS, naturals >> 39
    ranks = c | d | h | s
    twice = c & d | h & s | (c | d) & (h | s)
    thrice = c & d & (h | s) | h & s & (c | d)
    best = _of_a_kind(ranks, twice, thrice, c & d & h & s, wilds)

    top = _straight_top(ranks) * int(twice == 0)
    best = max(best, _strength(STRAIGHT, top, 0, 0) * int(top != 0))
    if naturals >> first(naturals) // 13 * 13 <= ALL_RANKS:  # They are all of one suit.
        best = max(best, _strength(STRAIGHT_FLUSH, top, 0, 0) if top else _flush(ranks, wilds))
    return best | HAND_SIZE - wilds


@rule
def hand_class(strength: Any) -> Any:
    """The place in `HAND_CLASSES` of a strength, or of each in an array."""
    return strength >> _CLASS


@rule
def leading_rank(strength: int) -> int:
    """The rank of the largest group, or else the top card: 0 for a two, 12 for an ace."""
    return strength >> _LEAD & 15


@rule
def next_rank(strength: int) -> int:
    """The rank that settles a tie of leading ranks, or 0 if none does."""
    has_second = hand_class(strength) == TWO_PAIR or hand_class(strength) == FULL_HOUSE
    return strength >> _SECOND & 15 if has_second else last(strength >> _KICKERS & ALL_RANKS | 1)


@rule
def wilds_used(strength: int) -> int:
    return HAND_SIZE - (strength & 7)


def read_ranks(ranks: Any) -> int:
    """The rank set of different ranks, given as `("5", 9, "q")`, `"5,9,Q"` or `"none"`."""
    if isinstance(ranks, set | frozenset | np.ndarray):
        ranks = list(ranks)
    if not isinstance(ranks, str | list | tuple):
        raise InputTypeError(f"wilds must be ranks such as ('5', '9', 'Q'), not {ranks!r:.60}")
    if len(ranks) > 200:
        raise InputError(f"wilds names too many ranks; there are only {len(RANKS)}")
    if isinstance(ranks, str):
        is_none = ranks.strip().lower() in ("none", "null")
        ranks = [] if is_none else re.findall(r"""[^\s,;'"()\[\]]+""", ranks)
    chosen = 0
    for name in ranks:
        rank = parse_rank(str(name))
        if chosen & only(rank):
            raise InputError(f"the wild rank {RANKS[rank]} is repeated; name each rank once")
        chosen |= only(rank)
    return chosen


def read_hands(hands: Any) -> Array:
    """Card numbers of shape [..., 5], from numbers or names. Their range is not yet checked."""
    if isinstance(hands, str):
        hands = parse_pile(hands)
    elif isinstance(hands, list | tuple) and hands and isinstance(hands[0], str):
        piles = [parse_pile(text) for text in hands]
        hands = [pile[0] for pile in piles] if {*map(len, piles)} == {1} else piles
    try:
        cards = np.asarray(hands)
    except ValueError as error:
        raise InputError(f"every hand must hold {HAND_SIZE} cards") from error
    if cards.shape == (0,):
        return np.zeros((0, HAND_SIZE), np.int64)
    if cards.dtype.kind == "U" and cards.ndim:
        return np.array(
            [read_hands(part) for part in cards.tolist()]
            if cards.ndim > 1
            else read_hands(cards.tolist())
        )
    if cards.dtype.kind not in "iu":
        raise InputTypeError(f"cards are names or whole numbers from 0 to 51, not {cards.dtype}")
    if cards.shape[-1:] != (HAND_SIZE,):
        raise InputError(f"every hand must hold {HAND_SIZE} cards, but the shape is {cards.shape}")
    return cards


@kernel
def _evaluate(hands: Array, wild_ranks: int, strengths: Array) -> int:
    """Fill in the strengths. Returns the first row that is no hand, or -1."""
    for row in range(len(strengths)):
        cards = strays = 0
        for place in range(HAND_SIZE):
            card = int(hands[HAND_SIZE * row + place])
            strays |= card | 51 - card
            cards |= only(card & 63)
        if strays < 0 or count(cards) != HAND_SIZE:
            return row
        strengths[row] = hand_strength(cards, wild_ranks)
    return -1


def evaluate_hands(hands: Any, wilds: Any = ()) -> Array:
    """Rank five-card poker hands, with or without wild cards.

    Args:
        hands: One hand as text, such as `"AS KS QS JS 5D"`, or a list of such hands. Or an array
            of card numbers or names whose last axis has the length 5.
        wilds: The wild ranks, such as `("5", "9", "Q")`.

    Returns:
        An int32 array with the strength of each hand. The higher strength wins, and equal
        strengths split the pot.

    Raises:
        InputError: A hand does not hold five different cards, or a wild rank is not valid.

    Example:
        >>> flush, pair = evaluate_hands(["2H 4H 7H JH KH", "AC AD 3S 6H 8D"])
        >>> bool(flush > pair)
        True
    """
    wild_ranks, cards = read_ranks(wilds), read_hands(hands)
    flat = np.ascontiguousarray(cards, np.int8 if cards.dtype == np.int8 else np.int64).reshape(-1)
    strengths = np.empty(len(flat) // HAND_SIZE, np.int32)
    if (row := _evaluate(flat, wild_ranks, strengths)) >= 0:
        hand = cards.reshape(-1, HAND_SIZE)[row].tolist()
        if strays := [card for card in hand if not 0 <= card < 52]:
            raise InputError(f"hand {row} holds {strays[0]}, but cards are numbered 0 to 51")
        raise InputError(f"hand {row} holds {NAMES[max(hand, key=hand.count)]} more than once")
    return strengths.reshape(cards.shape[:-1])
