"""The network's one flat row of weights: what lies where, and how it starts."""

import math
from typing import NamedTuple

import numpy as np

from card_agents.networks.fast_policy.encoding import Encoding
from card_agents.networks.fast_policy.layers import Dense, floats
from card_agents.runs.checkpoint import Checkpoint
from card_envs.compiled import Array
from card_envs.compiled.vectors import BLOCK, LINE
from card_envs.layout import Layout, Part

ITEM_WIDTH = LINE


class Plan(NamedTuple):
    """The sizes of a network, and where each of its parts starts in the row of weights."""

    items: int
    width: int
    pooled_codes: int
    has_memory: bool
    item_tables: Array  # For each code: the start of its embeddings for every item,
    move_tables: Array  # and of those for an item with a legal move.
    plain: int
    outputs: int
    output_biases: int
    moments: int  # The mean of the items' sum, and then 1 over its deviation. They are not learned.
    first: Dense
    second: Dense
    context: Dense
    head: Dense
    item_cell: Dense
    trunk_cell: Dense


class Architecture:
    def __init__(self, encoding: Encoding, width: int, has_memory: bool) -> None:
        self.encoding = encoding
        sizes, pooled = encoding.code_sizes, encoding.pooled_codes
        item = ITEM_WIDTH if encoding.items else 0
        head = item if len(encoding.actions) else 0
        layers = {
            "first": (item, width),
            "second": (width, width),
            "context": (width, head),
            "head": (head, head),
            "item_cell": (item * has_memory, 2 * item * has_memory),
            "trunk_cell": (width * has_memory, 2 * width * has_memory),
        }
        shapes: dict[str, tuple[int, ...]]
        shapes = {name: (inputs + 1, outputs) for name, (inputs, outputs) in layers.items()}
        shapes |= {
            "item_embeddings": (int(sizes[:pooled].sum()), item),
            "move_embeddings": (int(sizes.sum()), head),
            "plain_embeddings": (encoding.plain_rows, width),
            "outputs": (encoding.outputs, width),
            "moments": (2, ITEM_WIDTH),
            "output_biases": (encoding.outputs,),
        }
        self.layout = Layout(*(Part(name, shape, "") for name, shape in shapes.items()))
        at, offsets = self.layout.starts(), ITEM_WIDTH * (np.cumsum(sizes) - sizes)
        self.plan = Plan(
            encoding.items,
            width,
            pooled,
            has_memory,
            at.item_embeddings + offsets[:pooled],
            at.move_embeddings + offsets,
            at.plain_embeddings,
            at.outputs,
            at.output_biases,
            at.moments,
            *(Dense(getattr(at, name), *shape) for name, shape in layers.items()),
        )
        self.memory_size = (encoding.items * ITEM_WIDTH + width) * has_memory
        self.room_for_moves = LINE * math.ceil(len(encoding.actions) / LINE)

    def zeros(self, *rows: int) -> Array:
        """Room for the weights, filled up to whole blocks."""
        return floats(*rows, BLOCK * math.ceil(self.layout.size / BLOCK))

    def new_weights(self, random: np.random.Generator) -> Array:
        """The outputs start at 0, which makes the first policy uniform."""
        weights, encoding = self.zeros(), self.encoding
        parts = self.layout.split(weights[: self.layout.size])
        for name, inputs in {
            "item_embeddings": 4 * encoding.pooled_codes,
            "move_embeddings": 4 * len(encoding.codes),
            "plain_embeddings": 2 * (len(encoding.narrow) + len(encoding.wide)),
        }.items():
            parts[name][:] = random.normal(0, max(inputs, 1) ** -0.5, parts[name].shape)
        gains = {"first": 0.7, "second": 1.4, "context": 0.5, "head": 1.4}
        for name, gain in (gains | {"item_cell": 1.0, "trunk_cell": 1.0}).items():
            matrix = parts[name][:-1]
            matrix[:] = random.normal(0, gain * max(len(matrix), 1) ** -0.5, matrix.shape)
        for name in ("item_cell", "trunk_cell"):  # Some memories start short, and some long.
            width = len(parts[name]) - 1
            parts[name][-1, :width] = np.linspace(0, -4, width)
        parts["moments"][1] = 1
        return weights

    def arrays_of(self, weights: Array, prefix: str) -> dict[str, Array]:
        parts = self.layout.split(weights[: self.layout.size].copy())
        return {f"{prefix}.{name}": array for name, array in parts.items()}

    def read(self, checkpoint: Checkpoint, prefix: str) -> Array:
        stored = checkpoint.layers(prefix, dict(self.layout))
        weights = self.zeros()
        weights[: self.layout.size] = np.concatenate([stored[name].ravel() for name in self.layout])
        return weights
