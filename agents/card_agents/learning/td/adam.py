"""Adam (Kingma and Ba, 2015), compiled for the value network's one row of weights."""

import math
from typing import NamedTuple

import numpy as np

from card_agents.networks.value.network import GRADIENT_UNIT, UNIT, Network
from card_envs.compiled import Array, kernel
from card_envs.compiled.vectors import (
    BLOCK,
    at_least,
    at_most,
    convert,
    filled,
    load,
    square_root,
    store,
)
from card_envs.engine.threads import open_gate

BETAS, EPSILON = (0.9, 0.999), 0.01  # The gradient is a sum over the afterstates, not a mean.
_TINY = 1e-20  # Moments stay above it, since some processors are slow with denormal numbers.


class AdamState(NamedTuple):
    """The running means of the gradient and of its square."""

    first: Array
    second: Array


def step_size(rate: float, updates: int) -> float:
    """With the correction for the moments' start at 0."""
    return rate * math.sqrt(1 - BETAS[1] ** updates) / (1 - BETAS[0] ** updates)


@kernel
def descend(
    network: Network,
    state: AdamState,
    gradients: Array,
    size: float,
    largest_embedding: float,
    gate: Array,
    first_block: int,
    end_block: int,
) -> None:
    """Update some blocks of weights by the sum of the threads' gradients, and clear those."""
    open_gate(gate)
    for start in range(first_block * BLOCK, end_block * BLOCK, BLOCK):
        summed = filled(0, np.int32)
        for thread in range(len(gradients)):
            summed = summed + load(gradients[thread], start)
            store(gradients[thread], start, filled(0, np.int32))
        gradient = convert(summed, np.float32) * (1 / GRADIENT_UNIT)
        first = load(state.first, start) * BETAS[0] + gradient * (1 - BETAS[0]) + _TINY
        second = load(state.second, start) * BETAS[1] + gradient * gradient * (1 - BETAS[1]) + _TINY
        weights = load(network.weights, start) - first * size / (square_root(second) + EPSILON)
        if start < len(network.rounded):
            weights = at_most(at_least(weights, -largest_embedding), largest_embedding)
            store(network.rounded, start, convert(weights * UNIT, np.int16))
        store(network.weights, start, weights)
        store(state.first, start, first)
        store(state.second, start, second)
