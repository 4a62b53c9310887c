"""The value network's weights: where each lies, how they start, and how they are stored."""

import math

import numpy as np

from card_agents.networks.value.inputs import Inputs
from card_agents.networks.value.network import UNIT, Network
from card_agents.runs.checkpoint import Checkpoint
from card_envs.compiled import Array
from card_envs.compiled.records import aligned
from card_envs.compiled.vectors import BLOCK

PREFIX = "value"


def _shapes(inputs: Inputs, blocks: int) -> dict[str, tuple[int, ...]]:
    return {
        "cards": (blocks, inputs.card_embeddings, BLOCK),
        "others": (inputs.other_embeddings, BLOCK),
        "hidden": (blocks * BLOCK, BLOCK),
        "output": (BLOCK,),
        "bias": (BLOCK,),  # Only the first is used.
    }


def named(weights: Array, inputs: Inputs, blocks: int) -> dict[str, Array]:
    """Views of each layer in a row that is laid out as the weights are."""
    shapes = _shapes(inputs, blocks)
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    pieces = zip(shapes.items(), np.split(weights, ends[:-1]), strict=True)
    return {name: piece.reshape(shape) for (name, shape), piece in pieces}


def largest_embedding(inputs: Inputs) -> float:
    """Within it, a card's sum cannot overflow."""
    return (np.iinfo(np.int16).max // len(inputs.cards)) / UNIT


def network_of(layers: dict[str, Array], inputs: Inputs, credit: float) -> Network:
    blocks, limit = len(layers["cards"]), largest_embedding(inputs)
    weights = np.concatenate([layers[name].ravel() for name in _shapes(inputs, blocks)])
    rounded = np.rint(layers["cards"].ravel().clip(-limit, limit) * UNIT).astype(np.int16)
    return Network(aligned(weights.astype(np.float32)), aligned(rounded), blocks, credit)


def new_network(inputs: Inputs, width: int, credit: float, seed: int) -> Network:
    random = np.random.default_rng(seed)
    spread = {"cards": 0.075, "others": 0, "hidden": 0.25, "output": 0.25, "bias": 0}
    layers = {
        name: random.uniform(-spread[name], spread[name], shape).astype(np.float32)
        for name, shape in _shapes(inputs, width // BLOCK).items()
    }
    layers["bias"][0] = -2  # Most games are lost at first.
    return network_of(layers, inputs, credit)


def arrays_of(network: Network, inputs: Inputs) -> dict[str, Array]:
    """For a checkpoint. The layers are views, so they follow the training."""
    arrays = named(network.weights, inputs, network.blocks) | {"credit": np.array([network.credit])}
    return {f"{PREFIX}.{name}": array for name, array in arrays.items()}


def read_network(checkpoint: Checkpoint, inputs: Inputs, width: int) -> Network:
    layers = checkpoint.layers(PREFIX, _shapes(inputs, width // BLOCK) | {"credit": (1,)})
    if layers["cards"].dtype == np.int16:  # As a shipped network holds them.
        layers["cards"] = layers["cards"] / UNIT
    return network_of(layers, inputs, float(layers["credit"][0]))
