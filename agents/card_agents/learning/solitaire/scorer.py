"""The network: three layers that give each legal move a score. Playing needs only NumPy."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from card_agents.learning.solitaire.features import move_rows, moves_to_score, row_width
from card_envs.compiled import Array
from card_envs.games import Game


class Choices(NamedTuple):
    """The moves of some positions, one position after another. Several may share an action."""

    owners: Array
    moves: Array  # As the game's features take them.
    actions: Array
    starts: Array  # Each position's first move.
    rows: Array

    @classmethod
    def of(cls, game: Game, observations: Array, masks: Array) -> "Choices":
        owners, moves, actions = moves_to_score(game, observations, masks)
        starts = np.searchsorted(owners, np.arange(len(masks)))
        return cls(owners, moves, actions, starts, move_rows(game, observations, owners, moves))

    def best(self, scores: Array) -> Array:
        """Each position's first move of the highest score, as its place among all moves."""
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts)[self.owners])
        places: Array = highest[np.searchsorted(highest, self.starts)]
        return places

    def chances(self, scores: Array) -> Array:
        weights = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.owners])
        chances: Array = weights / np.add.reduceat(weights, self.starts)[self.owners]
        return chances

    def chances_of(self, actions: Array, scores: Array) -> Array:
        """The chance of one action in each position."""
        alike = self.actions == actions[self.owners]
        chances: Array = np.add.reduceat(self.chances(scores) * alike, self.starts)
        return chances


def shapes(game: Game, width: int) -> dict[str, tuple[int, ...]]:
    half = width // 2
    return {
        "first": (row_width(game), width),
        "first_bias": (width,),
        "second": (width, half),
        "second_bias": (half,),
        "last": (half,),
    }


def score(weights: Mapping[str, Any], rows: Any) -> Any:
    """Works alike on NumPy's arrays and on torch's tensors."""
    hidden = (rows @ weights["first"] + weights["first_bias"]).clip(min=0)
    hidden = (hidden @ weights["second"] + weights["second_bias"]).clip(min=0)
    return hidden @ weights["last"]
