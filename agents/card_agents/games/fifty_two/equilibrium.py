"""The equilibrium of the whole game, within the model of `theory`."""

from typing import Any

import numpy as np

from card_agents.games.fifty_two.spots import SpotPolicy, Spots
from card_agents.games.fifty_two.theory.solutions import solution_for
from card_agents.games.fifty_two.theory.stages import StagePolicy
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.games.fifty_two.options import Options


class Player(StagePolicy):
    def __init__(self, game: Game, options: Options, seed: int) -> None:
        super().__init__(game, options, seed)
        self.stages = solution_for(options)

    def __getstate__(self) -> dict[str, Any]:
        """The tables are large, and can be looked up again."""
        return {name: value for name, value in super().__getstate__().items() if name != "stages"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_strategy" in state:
            self.__class__ = _PlayerOfVersion1  # type: ignore[assignment]
        else:
            self.stages = solution_for(self.options)


class _PlayerOfVersion1(SpotPolicy):
    """A pickle of version 1 holds its own table, for one hand, and goes on playing by it."""

    relies_on = StagePolicy.relies_on
    _strategy: Array
    _lines: Array
    _starts: Array

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        starts = self._starts[np.searchsorted(self._lines, spots.line)]
        sequences = starts[:, None] + np.cumsum(spots.legal, axis=1) - 1
        draws = self.options.max_draw + 1
        levels = self._strategy.shape[1] // draws
        level = np.minimum(spots.percentile * levels, levels - 1).astype(np.int64)
        buckets = level * draws + spots.best_draw
        weights: Array = self._strategy[sequences, buckets[:, None]] * spots.legal
        return weights
