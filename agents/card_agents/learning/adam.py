"""Adam (Kingma and Ba, 2015), for the compiled learners' flat rows of weights."""

import math
from typing import NamedTuple

from card_envs.compiled import Array, rule
from card_envs.compiled.vectors import Vector, load, square_root, store

BETAS = 0.9, 0.999
_TINY = 1e-20  # Moments stay above it, since some processors are slow with denormal numbers.


class AdamState(NamedTuple):
    """The running means of the gradient and of its square."""

    first: Array
    second: Array


def step_size(rate: float, updates: int) -> float:
    """With the correction for the moments' start at 0."""
    return rate * math.sqrt(1 - BETAS[1] ** updates) / (1 - BETAS[0] ** updates)


@rule
def adam_step(
    state: AdamState, start: int, gradient: Vector, size: float, epsilon: float
) -> Vector:
    """Note the gradient of one block of weights, and give what to take away from them."""
    first = load(state.first, start) * BETAS[0] + gradient * (1 - BETAS[0]) + _TINY
    second = load(state.second, start) * BETAS[1] + gradient * gradient * (1 - BETAS[1]) + _TINY
    store(state.first, start, first)
    store(state.second, start, second)
    return first * size / (square_root(second) + epsilon)
