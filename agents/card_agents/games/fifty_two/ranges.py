"""The usual draw, and a chart of where each kind of hand ends up after it."""

import functools
from typing import Any, NamedTuple

import numpy as np

from card_envs.cards import CLUBS, DECK, CardSet, cards_of_ranks, holds
from card_envs.compiled import Array, kernel, routine, rule
from card_envs.compiled.chance import below, branch
from card_envs.compiled.primitives import count
from card_envs.games.fifty_two.actions import arrange, card_in
from card_envs.games.fifty_two.options import MOST_WILDS, Wilds
from card_envs.games.fifty_two.tally import TOP_GRADE, grade
from card_envs.poker import HAND_SIZE, PAIR, hand_class, hand_strength, wilds_used

KINDS, LEVELS, RANGES = 4 * (TOP_GRADE + 1), 24, 40
_SAMPLES = 200_000
_KEPT = np.array([2, 2, 4, 3, 5, 5, 5, 4, 5, 5])  # The first slots that are kept, by class.


class Chart(NamedTuple):
    """Hands after the draw fall into `LEVELS` steps of strength, which are finest at the top."""

    levels: Array  # [kind, level]: the chance that a dealt hand ends there.
    # [known, r, level]: the chance that one opponent shows nothing better, if it stays with the
    # best (r + 1) / RANGES of all hands, and is known to hold one of them (1) or is not (0).
    unbeaten: Array


@rule
def kind_of(hand_grade: int, wild_cards: int) -> int:
    return 4 * int(hand_grade) + min(int(wild_cards), 3)


@routine
def usual_discards(hand: CardSet, wild_ranks: int, max_draw: int) -> CardSet:
    """Keep what makes the hand's class, or four to a flush in place of no natural pair."""
    strength, slots = hand_strength(hand, wild_ranks), arrange(hand, wild_ranks)
    made = hand_class(strength)
    if made <= min(PAIR, wilds_used(strength)) and max_draw:
        for suit in range(4):
            odd = hand & ~(cards_of_ranks(wild_ranks) | CLUBS << 13 * suit)
            if count(odd) == 1:
                return odd
    kept, discards = max(int(_KEPT[made]), HAND_SIZE - max_draw), 0
    for slot in range(HAND_SIZE):
        discards |= int(slot >= kept) << card_in(slots, slot)
    return discards


@routine
def pick_cards(cards: CardSet, number: int, key: int) -> CardSet:
    """So many of these cards, at random. There must be enough."""
    picked = tries = 0
    while count(picked) < number:
        card = below(branch(key, tries), 52)
        picked |= int(holds(cards, card)) << card
        tries += 1
    return picked


@kernel
def _sample_hands(wilds: int, max_draw: int, kinds: Array, finals: Array) -> None:
    for index in range(len(kinds)):
        key, wild_ranks = branch(0, index), max(wilds, 0)
        if wilds < 0:  # Each game has three of its own.
            wild_ranks = pick_cards(CLUBS, MOST_WILDS, branch(key, 0))
        hand = pick_cards(DECK, HAND_SIZE, branch(key, 1))
        strength = hand_strength(hand, wild_ranks)
        kinds[index] = kind_of(grade(strength), wilds_used(strength))
        discards = usual_discards(hand, wild_ranks, max_draw)
        drawn = pick_cards(DECK & ~hand, count(discards), branch(key, 2))
        finals[index] = hand_strength(hand & ~discards | drawn, wild_ranks)


def chart_for(options: Any) -> Chart:
    return _chart(int(Wilds().code(options.wilds)), options.max_draw)


@functools.cache
def _chart(wilds: int, max_draw: int) -> Chart:
    kinds, finals = np.empty((2, _SAMPLES), np.int64)
    _sample_hands(wilds, max_draw, kinds, finals)
    ordered = np.sort(finals)

    def level_of(weaker: Array) -> Array:
        level: Array = (LEVELS * (1 - np.sqrt(1 - weaker / (_SAMPLES + 1)))).astype(np.int64)
        return level

    weaker = np.searchsorted(ordered, finals)
    # One more sample for each kind, which stays as it is, speaks for those too rare to be dealt.
    every_kind = np.arange(KINDS)
    counts = np.zeros((KINDS, LEVELS))
    counts[every_kind, level_of(np.searchsorted(grade(ordered), every_kind // 4))] = 1
    np.add.at(counts, (kinds, level_of(weaker)), 1)

    promise = np.bincount(kinds, weaker, KINDS) / np.maximum(np.bincount(kinds, None, KINDS), 1)
    best_first = level_of(weaker)[np.argsort(-promise[kinds], kind="stable")]
    slices = [np.bincount(part, None, LEVELS) for part in np.split(best_first, RANGES)]
    ranges = np.cumsum(slices, axis=0)
    beaten = (ranges.cumsum(axis=1) - ranges / 2) / ranges.sum(axis=1, keepdims=True)
    stays = np.arange(1, RANGES + 1)[:, None] / RANGES
    unbeaten = np.stack([1 - stays + stays * beaten, beaten])
    return Chart(counts / counts.sum(axis=1, keepdims=True), unbeaten)
