"""One network in training: its weights, their moving average, and the step that changes them."""

from typing import NamedTuple

import numpy as np

from card_agents.learning.adam import AdamState, adam_step, step_size
from card_agents.networks.fast_policy.backward import Network
from card_agents.networks.fast_policy.layers import transpose, zeros
from card_agents.networks.fast_policy.weights import ITEM_WIDTH, Architecture, Plan
from card_agents.runs.checkpoint import Checkpoint
from card_envs.compiled import Array, entry_point, kernel
from card_envs.compiled.vectors import BLOCK, at_least, filled, load, load_line, square_root, store
from card_envs.engine.threads import NO_GATE, open_gate, share

_EPSILON = 0.01  # The gradient is a sum over the decisions, not a mean.
_MOMENTS_RATE, _LEAST_VARIANCE = 0.02, 0.01


class _Arrays(NamedTuple):
    weights: Array
    average: Array
    adam: AdamState
    gradients: Array  # A row for each shard.


@kernel
def _descend(
    arrays: _Arrays, size: float, averaging: float, gate: Array, first_block: int, end_block: int
) -> None:
    """Update some blocks of weights by the sum of the shards' gradients, and clear those."""
    open_gate(gate)
    for start in range(first_block * BLOCK, end_block * BLOCK, BLOCK):
        gradient = filled(0, np.float32)
        for shard in range(len(arrays.gradients)):
            gradient = gradient + load(arrays.gradients[shard], start)
            store(arrays.gradients[shard], start, filled(0, np.float32))
        step = adam_step(arrays.adam, start, gradient, size, _EPSILON)
        weights, average = load(arrays.weights, start) - step, load(arrays.average, start)
        store(arrays.weights, start, weights)
        store(arrays.average, start, average + (weights - average) * averaging)


@kernel
def _follow_moments(arrays: _Arrays, at: int, decisions: float, rate: float) -> None:
    """The gradients hold the sums of the standardized values, and of their squares."""
    offset = squares = zeros()
    for shard in range(len(arrays.gradients)):
        sums = arrays.gradients[shard]
        offset, squares = offset + load_line(sums, at), squares + load_line(sums, at + ITEM_WIDTH)
        store(sums, at, zeros())
        store(sums, at + ITEM_WIDTH, zeros())
    offset, scale = offset / decisions, load_line(arrays.weights, at + ITEM_WIDTH)
    # Where the inputs never change, rounding can make the difference negative.
    variance = at_least(squares / decisions - offset * offset, 0) + scale * scale * _LEAST_VARIANCE
    store(arrays.weights, at, load_line(arrays.weights, at) + offset / scale * rate)
    store(arrays.weights, at + ITEM_WIDTH, scale / square_root(1 - rate + variance * rate))


@kernel
def _transpose(plan: Plan, weights: Array, transposed: Array) -> None:
    for layer in (
        plan.first,
        plan.second,
        plan.context,
        plan.head,
        plan.item_cell,
        plan.trunk_cell,
    ):
        transpose(weights, layer, transposed)


class Optimizer:
    def __init__(
        self, architecture: Architecture, shards: int, random: np.random.Generator
    ) -> None:
        self.architecture = architecture
        adam = AdamState(architecture.zeros(), architecture.zeros())
        arrays = architecture.zeros(), architecture.zeros(), adam, architecture.zeros(shards)
        self._arrays, self._transposed = _Arrays(*arrays), architecture.zeros()
        self.average, weights = self._arrays.average, self._arrays.weights
        self.network = Network(architecture.plan, weights, self._transposed, self._arrays.gradients)
        self._descend = entry_point(_descend, self._arrays, 0.0, 0.0, NO_GATE, 0, 0)
        self._follow_moments = entry_point(_follow_moments, self._arrays, 0, 0.0, 0.0)
        self._transposing = architecture.plan, self._arrays.weights, self._transposed
        self._transpose = entry_point(_transpose, *self._transposing)
        self.set_weights(architecture.new_weights(random))

    def set_weights(self, weights: Array) -> None:
        self._arrays.weights[:] = self.average[:] = weights
        self._transpose(*self._transposing)

    def calibrate(self, decisions: float) -> None:
        """Take the moments of the decisions so far, and drop their gradient."""
        self._take_moments(decisions, 1.0)
        self._arrays.gradients[:] = 0
        self.set_weights(self._arrays.weights)

    def step(
        self, number: int, rate: float, averaging: float, decisions: float, threads: int
    ) -> None:
        # A small batch, such as the last of an update, says little about the moments.
        self._take_moments(decisions, _MOMENTS_RATE * min(decisions / 1000, 1))
        arguments = self._arrays, step_size(rate, number), averaging
        share(self._descend, arguments, len(self.average) // BLOCK, threads)
        self._transpose(*self._transposing)

    def arrays(self, name: str) -> dict[str, Array]:
        """The average is what plays, so it has the plain name."""
        arrays = self.architecture.arrays_of(self.average, name)
        return arrays | {f"{name}_state.{key}": each.copy() for key, each in self._state().items()}

    def restore_state(self, checkpoint: Checkpoint, name: str) -> None:
        own = self._state()
        stored = checkpoint.layers(f"{name}_state", {key: each.shape for key, each in own.items()})
        for key, each in own.items():
            each[:] = stored[key]
        self._transpose(*self._transposing)

    def _state(self) -> dict[str, Array]:
        return {"latest": self._arrays.weights, **self._arrays.adam._asdict()}

    def _take_moments(self, decisions: float, rate: float) -> None:
        if (plan := self.architecture.plan).items:
            self._follow_moments(self._arrays, plan.moments, decisions, rate)
