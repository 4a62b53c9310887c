"""The actions of Fifty-Two, and the order of a hand's five slots, to which discards refer."""

from itertools import combinations

import numpy as np

from card_envs.cards import ALL_RANKS, CardSet, cards_of_ranks, holds, without_first
from card_envs.compiled import rule
from card_envs.games.fifty_two.options import MOST_DRAWN
from card_envs.layout import ONE, Layout, Part
from card_envs.poker import HAND_SIZE
from card_envs.primitives import first, scratch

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
    Part("fold", ONE, "at the coin, or in answer to a bet"),
    Part("stay", ONE, "at the coin"),
    Part("check", ONE, "under `limit`, owing nothing"),
    Part("call", ONE, "under `limit`, pay what is owed"),
    Part("bet", ONE, "under `limit`, owing nothing"),
    Part("raise", ONE, "under `limit`, pay what is owed and one bet more"),
    Part("pat", ONE, "keep all five cards"),
    Part("discard", (len(DISCARDS) - 1,), "replace the cards in one, two or three slots"),
    Part("wild", (13,), "the first dealer names this rank, from the ace up to the king"),
    Part("wait", ONE, "an idle seat's only action in the Parallel API, and never legal elsewhere"),
)
FOLD, STAY, CHECK, CALL, BET, RAISE, PAT, _, WILD, WAIT = (
    place.start for place in ACTIONS.slices.values()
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
_PRIORITY = 4 * HIGH_RANK + np.arange(52) // 13


@rule
def paired(cards: CardSet) -> CardSet:
    """The cards whose rank the set holds more than once."""
    others = cards >> 13 | cards >> 26 | cards >> 39
    twice = cards & others
    return cards & cards_of_ranks((twice | twice >> 13 | twice >> 26) & ALL_RANKS)


@rule
def arrange(hand: CardSet, wild_ranks: int) -> int:
    """A hand in slot order, for `card_in`: wild cards, then paired ranks, then the rest.

    Each of the three runs from the ace down, and a rank from spades to clubs.
    """
    hand = int(hand)
    wild = hand & cards_of_ranks(int(wild_ranks))
    grouped = paired(hand & ~wild)
    keys = scratch()
    for place in range(HAND_SIZE):
        card = first(hand)
        tier = 2 * (wild >> card & 1) + (grouped >> card & 1)
        keys[place] = tier << 16 | int(_PRIORITY[card]) << 8 | card
        hand = without_first(hand)
    slots = 0
    for place in range(HAND_SIZE):
        slot = 0
        for other in range(HAND_SIZE):
            slot += int(keys[other] > keys[place])
        slots |= int(keys[place] & 63) << 8 * slot
    return slots


@rule
def card_in(slots: int, slot: int) -> int:
    return slots >> 8 * slot & 63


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
