"""A plain network with two hidden layers. Playing it needs only NumPy."""

from collections.abc import Mapping

import numpy as np

from card_envs.compiled import Array


def shapes(inputs: int, width: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "first": (inputs, width),
        "first_bias": (width,),
        "second": (width, width),
        "second_bias": (width,),
        "last": (width, outputs),
        "last_bias": (outputs,),
    }


def forward(weights: Mapping[str, Array], inputs: Array) -> Array:
    hidden = inputs
    for layer in ("first", "second"):
        hidden = hidden @ weights[layer]
        hidden += weights[f"{layer}_bias"]
        np.maximum(hidden, 0, out=hidden)
    outputs: Array = hidden @ weights["last"] + weights["last_bias"]
    return outputs
