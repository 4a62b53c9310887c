"""The network: three layers that give each legal move a score. Playing needs only NumPy."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from card_agents.networks.checkpoint import Checkpoint
from card_agents.networks.move_features import MoveFeatures, move_rows, moves_to_score
from card_envs.compiled import Array
from card_envs.errors import InputError


class Choices(NamedTuple):
    """The moves of some positions, one position after another. Several may share an action."""

    owners: Array
    moves: Array  # As the game's features take them.
    actions: Array
    starts: Array  # Each position's first move.
    rows: Array

    @classmethod
    def of(cls, features: MoveFeatures, observations: Array, masks: Array) -> "Choices":
        owners, moves, actions = moves_to_score(features, observations, masks)
        starts = np.searchsorted(owners, np.arange(len(masks)))
        return cls(owners, moves, actions, starts, move_rows(features, observations, owners, moves))

    def best(self, scores: Array) -> Array:
        """Each position's first move of the highest score, as its place among all moves."""
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts)[self.owners])
        places: Array = highest[np.searchsorted(highest, self.starts)]
        return places

    def probabilities(self, scores: Array) -> Array:
        weights = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.owners])
        probabilities: Array = weights / np.add.reduceat(weights, self.starts)[self.owners]
        return probabilities

    def probabilities_of(self, actions: Array, scores: Array) -> Array:
        """The probability of one action in each position."""
        alike = self.actions == actions[self.owners]
        probabilities: Array = np.add.reduceat(self.probabilities(scores) * alike, self.starts)
        return probabilities


def shapes(features: MoveFeatures, width: int) -> dict[str, tuple[int, ...]]:
    half = width // 2
    return {
        "first": (features.width, width),
        "first_bias": (width,),
        "second": (width, half),
        "second_bias": (half,),
        "last": (half,),
    }


def read_weights(checkpoint: Checkpoint, features: MoveFeatures) -> dict[str, Array]:
    weights = checkpoint.under("scorer")
    expected = shapes(features, np.size(weights.get("first_bias", ())))
    if {name: array.shape for name, array in weights.items()} != expected:
        raise InputError(f"the checkpoint {checkpoint.path} does not hold its config's network")
    return weights


def score(weights: Mapping[str, Any], rows: Any) -> Any:
    """Works alike on NumPy's arrays and on torch's tensors."""
    hidden = (rows @ weights["first"] + weights["first_bias"]).clip(min=0)
    hidden = (hidden @ weights["second"] + weights["second_bias"]).clip(min=0)
    return hidden @ weights["last"]
