"""The actions of Fifty-Two, and the order of a hand's five slots, to which discards refer."""

from itertools import combinations

import numpy as np

from card_envs.cards import ACES, CardSet, cards_of_ranks, holds, without_first
from card_envs.compiled import rule
from card_envs.compiled.primitives import count, first
from card_envs.games.fifty_two.options import MOST_DRAWN
from card_envs.layout import ONE, Layout, Part
from card_envs.poker import HAND_SIZE

# The slots that each draw gives up, as bits: none, then one, two and three of them.
DISCARDS = np.array(
    [
        sum(1 << slot for slot in slots)
        for size in range(MOST_DRAWN + 1)
        for slots in combinations(range(HAND_SIZE), size)
    ]
)
# The passive move comes first, because the lowest legal action stands in for a masked one.
ACTIONS = Layout(
    Part("fold", ONE, "leave the hand, at the coin or in answer to a bet"),
    Part("stay", ONE, "stay in the hand, at the coin"),
    Part("check", ONE, "with betting, when you owe nothing"),
    Part("call", ONE, "with betting: pay what you owe"),
    Part("bet", ONE, "with betting, when you owe nothing"),
    Part("raise", ONE, "with betting: pay what you owe and one more bet"),
    Part("pat", ONE, "keep all five cards"),
    Part("discard", (len(DISCARDS) - 1,), "replace the cards in one, two or three slots"),
    Part("wild", (13,), "the first dealer names this rank, from the ace up to the king"),
    Part("wait", ONE, "an idle seat's only action in the Parallel API, and never legal elsewhere"),
)
FOLD, STAY, CHECK, CALL, BET, RAISE, PAT, _, WILD, WAIT = (
    int(place.start) for place in ACTIONS.slices.values()
)
# The legal draws as a set of actions, by `max_draw`.
DRAWS = np.array(
    [
        sum(1 << PAT + draw for draw, slots in enumerate(DISCARDS) if slots.bit_count() <= most)
        for most in range(MOST_DRAWN + 1)
    ]
)
_DRAW_OF = np.zeros(1 << HAND_SIZE, np.int64)
_DRAW_OF[DISCARDS] = range(len(DISCARDS))
HIGH_RANK = np.array([(card - 1) % 13 for card in range(52)])  # 0 for a two, 12 for an ace.

# A slot is a number whose bytes, from the highest, are what the slots are sorted by: the size of
# the card's group (or WILD_GROUP), its rank from 1 for a two, its suit from 1, and the card.
Slots = tuple[int, int, int, int, int]
WILD_GROUP = 8
_LOW_BYTES = (HIGH_RANK + 1) << 16 | (np.arange(52) // 13 + 1) << 8 | np.arange(52)
_SAME_RANK = ACES << np.arange(52) % 13


@rule
def draws_of_at_most(cards: int) -> int:
    return int(DRAWS[cards])


@rule
def namings_of(ranks: int) -> int:
    """The actions that name one of these ranks wild."""
    return ranks << WILD


@rule
def _take_first(left: CardSet, hand: CardSet, wild: CardSet) -> tuple[int, CardSet]:
    card = first(left) & 63
    group = count(hand & ~wild & int(_SAME_RANK[card])) + WILD_GROUP * (wild >> card & 1)
    return group << 24 | int(_LOW_BYTES[card]), without_first(left)


@rule
def _high_low(one: int, other: int) -> tuple[int, int]:
    return max(one, other), min(one, other)


@rule
def arrange(hand: CardSet, wild_ranks: int) -> Slots:
    """A hand in slot order: wild cards, then larger groups of a rank before smaller ones.

    Otherwise ranks run from the ace down, and a rank from spades to clubs.
    """
    hand, wild = int(hand), cards_of_ranks(int(wild_ranks))
    a, left = _take_first(hand, hand, wild)
    b, left = _take_first(left, hand, wild)
    c, left = _take_first(left, hand, wild)
    d, left = _take_first(left, hand, wild)
    e, left = _take_first(left, hand, wild)
    # Nine fixed comparisons sort any five numbers, with no branch.
    (a, d), (b, e) = _high_low(a, d), _high_low(b, e)
    (a, c), (b, d) = _high_low(a, c), _high_low(b, d)
    (a, b), (c, e) = _high_low(a, b), _high_low(c, e)
    (b, c), (d, e) = _high_low(b, c), _high_low(d, e)
    c, d = _high_low(c, d)
    return a, b, c, d, e


@rule
def card_in(slots: Slots, slot: int) -> int:
    return slots[slot] & 63


@rule
def describe(slots: Slots, slot: int) -> tuple[int, int, int]:
    """The size of group, the rank and the suit of the card in a slot."""
    return slots[slot] >> 24, slots[slot] >> 16 & 255, slots[slot] >> 8 & 255


@rule
def discarded_by(action: int, hand: CardSet, wild_ranks: int) -> CardSet:
    """The cards that a draw, from `PAT` up, gives up."""
    slots, chosen = arrange(hand, wild_ranks), int(DISCARDS[action - PAT])
    cards = 0
    for slot in range(HAND_SIZE):
        cards |= (chosen >> slot & 1) << card_in(slots, slot)
    return cards


@rule
def draw_of(chosen_slots: int) -> int:
    """The action that gives up these slots, of which there are at most three."""
    return PAT + int(_DRAW_OF[chosen_slots])


@rule
def draw_that_discards(cards: CardSet, hand: CardSet, wild_ranks: int) -> int:
    """The action that gives up these cards, of which there are at most three."""
    slots, chosen = arrange(hand, wild_ranks), 0
    for slot in range(HAND_SIZE):
        chosen |= int(holds(cards, card_in(slots, slot))) << slot
    return draw_of(chosen)
