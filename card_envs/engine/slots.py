"""What the engine keeps beside each game, and the loops that need nothing else."""

from typing import Annotated

import numpy as np

from card_envs.compiled import Array, Int64, kernel, record, rule
from card_envs.compiled.chance import branch, microsoft_deck, scramble
from card_envs.compiled.primitives import wrapping_add
from card_envs.engine.actions import is_legal, random_legal
from card_envs.engine.sim import LIVE
from card_envs.engine.threads import open_gate
from card_envs.games.shared.base import MOST_KINDS

# A given start is a row of int64: the deck, the dealer, the deal's number or 0, the record that it
# starts from, and whether games draw among the rows or have one each.
DEALER, NUMBER, ORIGIN, IS_POOL, GIVEN_SIZE = range(52, 57)
# What is wrong with a batch's actions, the gravest first.
OUT_OF_RANGE, MASKED, FINE, ALL_OVER = range(4)


class Slot:
    stream: Int64  # The next game's key comes from it.
    sampler: Int64
    ending: Int64
    legal: Annotated[Array, (np.int64, MOST_KINDS)]


SLOT = record(Slot)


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
def sample_actions(slots: Array, actions: Array, gate: Array, start: int, stop: int) -> None:
    open_gate(gate)
    for index in range(max(start, 0), stop):  # Known not to be negative, an index costs less.
        slot = slots[index]
        slot.sampler = branch(slot.sampler, 0)
        actions[index] = random_legal(slot.legal, slot.sampler) if slot.ending == LIVE else 0


@kernel
def check_actions(
    slots: Array, actions: Array, chosen: Array, limit: int, gate: Array, start: int, stop: int
) -> tuple[int, int]:
    """The gravest fault among the actions of the chosen live games, and the first game with it."""
    open_gate(gate)
    fault, culprit = ALL_OVER, 0
    for index in range(max(start, 0), stop):
        if chosen[index] and slots[index].ending == LIVE:
            action = actions[index]
            if not 0 <= action < limit:
                return OUT_OF_RANGE, index
            if is_legal(slots[index].legal, action):
                fault = min(fault, FINE)
            elif fault != MASKED:
                fault, culprit = MASKED, index
    return fault, culprit


@kernel
def shuffle_numbered(given: Array) -> None:
    for index in range(len(given)):
        if given[index, NUMBER]:
            microsoft_deck(given[index], given[index, NUMBER])
