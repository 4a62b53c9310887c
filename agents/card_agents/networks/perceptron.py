"""A plain network with two hidden layers. Playing it needs only NumPy."""

from collections.abc import Mapping

import numpy as np

from card_agents.networks.checkpoint import Checkpoint
from card_envs.compiled import Array
from card_envs.errors import InputError


def shapes(inputs: int, width: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "first": (inputs, width),
        "first_bias": (width,),
        "second": (width, width),
        "second_bias": (width,),
        "last": (width, outputs),
        "last_bias": (outputs,),
    }


def read_actor(checkpoint: Checkpoint, inputs: int, outputs: int) -> dict[str, Array]:
    weights = checkpoint.under("actor")
    expected = shapes(inputs, np.size(weights.get("first_bias", ())), outputs)
    if {name: array.shape for name, array in weights.items()} != expected:
        raise InputError(f"the checkpoint {checkpoint.path} does not hold its config's network")
    return weights


def forward(weights: Mapping[str, Array], inputs: Array) -> Array:
    hidden = inputs
    for layer in ("first", "second"):
        hidden = hidden @ weights[layer]
        hidden += weights[f"{layer}_bias"]
        np.maximum(hidden, 0, out=hidden)
    outputs: Array = hidden @ weights["last"] + weights["last_bias"]
    return outputs
