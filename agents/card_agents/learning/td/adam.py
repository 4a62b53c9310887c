"""The step of Adam for the value network, whose gradients are whole numbers."""

import numpy as np

from card_agents.learning.adam import AdamState, adam_step
from card_agents.networks.value.network import GRADIENT_UNIT, UNIT, Network
from card_envs.compiled import Array, kernel
from card_envs.compiled.vectors import BLOCK, at_least, at_most, convert, filled, load, store
from card_envs.engine.threads import open_gate

EPSILON = 0.01  # The gradient is a sum over the afterstates, not a mean.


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
        weights = load(network.weights, start) - adam_step(state, start, gradient, size, EPSILON)
        if start < len(network.rounded):
            weights = at_most(at_least(weights, -largest_embedding), largest_embedding)
            store(network.rounded, start, convert(weights * UNIT, np.int16))
        store(network.weights, start, weights)
