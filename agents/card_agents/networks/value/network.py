"""The value network, forward and backward.

Each card adds up one embedding for each of its rows in a description. A link stands for the state
of the card that it names. A ReLU and a sum over the cards follow, then one hidden layer, which the
description's other values join, and a sigmoid.

The embeddings are added as int16, which is twice as fast. Gradients are added as int32, whose sum
is the same in any order, and so for any number of threads.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from card_agents.networks.value.inputs import Inputs
from card_envs.cards import DECK, without_first
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.primitives import LANES, cards_at, first
from card_envs.compiled.records import aligned
from card_envs.compiled.vectors import (
    BLOCK,
    Vector,
    at_least,
    at_most,
    card_row,
    choose,
    convert,
    filled,
    gather,
    load,
    store,
    total,
    where_positive,
)

UNIT = 512  # An embedding of 1, as an int16.
GRADIENT_UNIT = 1 << 16
POOLING, LEAK = 0.25, 0.1


class Network(NamedTuple):
    weights: Array  # All in one row of float32: see `weights.py`.
    rounded: Array  # The cards' embeddings again, as int16.
    blocks: int  # The width, in blocks.
    credit: float  # The value of a lost game in which all the progress was made.


class Activations(NamedTuple):
    """What a forward pass leaves for the backward one."""

    card_rows: Array  # Which embedding each card takes for each of its rows.
    other_rows: Array
    sums: Array  # Of each card's embeddings.
    pooled: Array
    hidden: Array


def new_activations(inputs: Inputs, blocks: int) -> Activations:
    sizes = (
        len(inputs.cards) * LANES,
        len(inputs.others),
        blocks * 52 * BLOCK,
        blocks * BLOCK,
        BLOCK,
    )
    dtypes = np.int16, np.int32, np.int16, np.float32, np.float32
    return Activations(*(aligned(np.zeros(*each)) for each in zip(sizes, dtypes, strict=True)))


@rule
def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -80.0)))


@rule
def _leaky(gate: Vector, values: Vector) -> Vector:
    return where_positive(gate, values, values * LEAK)


@rule
def _add(gradient: Array, start: int, amounts: Vector) -> None:
    store(gradient, start, load(gradient, start) + amounts)


@functools.cache
def network_for(inputs: Inputs) -> Any:
    """A module with `forward` and `backward` for these inputs."""
    cards, others = np.array(inputs.cards, np.int64), np.array(inputs.others, np.int64)
    card_count, link_count, other_count = len(cards), inputs.links, len(others)
    table_size, other_size = inputs.card_embeddings * BLOCK, inputs.other_embeddings * BLOCK
    no_card = inputs.states

    @rule
    def find_rows(description: Array, found: Activations) -> None:
        """Values are held to their bounds, so that no description reaches outside a table."""
        own = at_most(at_least(card_row(description, 0), 0), no_card - 1)
        # Moved down by 1, since a byte has no room for the number after 127.
        states = choose(DECK, own - 1, no_card - 1)
        for row in range(card_count):
            values = card_row(description, cards[row, 0])
            if row < link_count:
                places = convert(gather(states, values - 1), np.int16) + 1
            else:
                held = at_most(at_least(values, cards[row, 2]), cards[row, 3])
                places = convert(held, np.int16) - cards[row, 2]
            store(found.card_rows, row * LANES, places + cards[row, 1])
        for row in range(other_count):
            value = min(max(int(description[others[row, 0]]), others[row, 2]), others[row, 3])
            found.other_rows[row] = others[row, 1] + value - others[row, 2]

    @rule
    def in_play(description: Array) -> int:
        return DECK & ~cards_at(description[:LANES], 0)

    @rule
    def embedding_of(found: Activations, block: int, card: int, row: int) -> int:
        return block * table_size + BLOCK * int(found.card_rows[row * LANES + card])

    @routine
    def forward(network: Network, description: Array, found: Activations) -> float:
        """The logit of the value. The description has 64 spare bytes at its end."""
        weights, rounded, blocks = network.weights, network.rounded, network.blocks
        find_rows(description, found)
        for block in range(blocks):
            pooled, left = filled(0, np.int32), in_play(description)
            while left:
                card, left = first(left) & 63, without_first(left)
                sums = filled(0, np.int16)
                for row in range(card_count):
                    sums = sums + load(rounded, embedding_of(found, block, card, row))
                store(found.sums, (block * 52 + card) * BLOCK, sums)
                pooled = pooled + convert(at_least(sums, 0), np.int32)
            store(found.pooled, block * BLOCK, convert(pooled, np.float32) * (POOLING / UNIT))

        hidden, start = filled(0, np.float32), blocks * table_size
        for row in range(other_count):
            hidden = hidden + load(weights, start + BLOCK * int(found.other_rows[row]))
        start += other_size
        for unit in range(blocks * BLOCK):
            hidden = hidden + load(weights, start + BLOCK * unit) * found.pooled[unit]
        store(found.hidden, 0, hidden)
        start += blocks * BLOCK * BLOCK
        return total(_leaky(hidden, hidden) * load(weights, start)) + float(weights[start + BLOCK])

    @routine
    def backward(
        network: Network, description: Array, found: Activations, error: float, gradient: Array
    ) -> None:
        """After `forward`, add the gradient of a loss whose slope by the logit is `error`."""
        weights, blocks, hidden = network.weights, network.blocks, load(found.hidden, 0)
        other_start = blocks * table_size
        hidden_start = other_start + other_size
        output_start = hidden_start + blocks * BLOCK * BLOCK
        slope = filled(error * GRADIENT_UNIT, np.float32)
        _add(gradient, output_start, convert(_leaky(hidden, hidden) * slope, np.int32))
        gradient[output_start + BLOCK] += round(error * GRADIENT_UNIT)

        slopes = _leaky(hidden, load(weights, output_start) * slope)
        for row in range(other_count):
            start = other_start + BLOCK * int(found.other_rows[row])
            _add(gradient, start, convert(slopes, np.int32))
        for unit in range(blocks * BLOCK):
            start = hidden_start + BLOCK * unit
            _add(gradient, start, convert(slopes * found.pooled[unit], np.int32))
            found.pooled[unit] = total(load(weights, start) * slopes)  # From now on, its slope.

        for block in range(blocks):
            pooled_slopes = convert(load(found.pooled, block * BLOCK) * POOLING, np.int32)
            left = in_play(description)
            while left:
                card, left = first(left) & 63, without_first(left)
                sums = load(found.sums, (block * 52 + card) * BLOCK)
                card_slopes = where_positive(sums, pooled_slopes, 0)
                for row in range(card_count):
                    _add(gradient, embedding_of(found, block, card, row), card_slopes)

    return namespace(f"network_{inputs.name}", forward=forward, backward=backward)
