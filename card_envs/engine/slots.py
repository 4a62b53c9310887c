"""What the engine keeps beside each game, and the loops that need nothing else."""

from typing import Annotated

import numpy as np

from card_envs.cards import holds
from card_envs.chance import below, branch, microsoft_deck, scramble
from card_envs.compiled import Array, Int64, kernel, record, rule
from card_envs.games.base import MOST_KINDS
from card_envs.primitives import count, nth, wrapping_add

LIVE, TERMINATED, TRUNCATED = range(3)
# A given deal is a row of int64: the deck, the dealer, and the deal's number or 0.
DEALER, NUMBER, GIVEN_SIZE = 52, 53, 54
FINE, OUT_OF_RANGE, MASKED, ALL_OVER = range(4)


class Slot:
    stream: Int64  # The next game's key comes from it.
    sampler: Int64
    ending: Int64
    legal: Annotated[Array, (np.int64, MOST_KINDS)]


SLOT = record(Slot)


@rule
def is_legal(slot: Slot, action: int) -> bool:
    return holds(slot.legal[action // 52], action % 52)


@rule
def nth_legal(slot: Slot, index: int) -> int:
    """The legal action with `index` legal ones before it. Counting spares a branch a kind."""
    kind = before = total = 0
    for each in range(MOST_KINDS - 1):
        total += count(slot.legal[each])
        kind += index >= total
        before = total if index >= total else before
    return 52 * kind + nth(slot.legal[kind], index - before)


@rule
def next_key(slot: Slot) -> int:
    slot.stream = wrapping_add(slot.stream, 1)
    return branch(scramble(slot.stream), 0)


@rule
def start_streams(slot: Slot, key: int) -> None:
    slot.stream, slot.sampler = branch(key, 0), branch(key, 1)


@kernel
def seed_slots(slots: Array, seeds: Array, places: Array, chosen: Array) -> None:
    for index in range(len(slots)):
        if chosen[index]:
            start_streams(slots[index], branch(scramble(seeds[index]), places[index]))


@kernel
def sample_actions(slots: Array, actions: Array, start: int, stop: int) -> None:
    for index in range(start, stop):
        slot = slots[index]
        choices = 0
        for kind in range(MOST_KINDS):
            choices += count(slot.legal[kind])
        slot.sampler = branch(slot.sampler, 0)
        actions[index] = nth_legal(slot, below(slot.sampler, choices)) if choices else 0


@kernel
def check_actions(slots: Array, actions: Array, chosen: Array, limit: int) -> tuple[int, int]:
    """The gravest fault among the actions of the chosen live games, and the first game with it."""
    fault, culprit = ALL_OVER, 0
    for index in range(len(slots)):
        if chosen[index] and slots[index].ending == LIVE:
            if not 0 <= actions[index] < limit:
                return OUT_OF_RANGE, index
            if fault != MASKED:
                fault, culprit = FINE if is_legal(slots[index], actions[index]) else MASKED, index
    return fault, culprit


@kernel
def shuffle_numbered(given: Array) -> None:
    for index in range(len(given)):
        if given[index, NUMBER]:
            microsoft_deck(given[index], given[index, NUMBER])
