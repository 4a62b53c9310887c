"""Agents whose pickles hold another state than today's classes have."""

from typing import Any

import numpy as np

from card_agents.agent.raw_games import OnFeatures
from card_agents.agent.wrappers import ModelAgent
from card_agents.games.fifty_two.equilibrium_agent import Equilibrium
from card_agents.games.fifty_two.spots import SpotPolicy, Spots
from card_agents.games.fifty_two.theory.redealing import branches
from card_agents.games.fifty_two.theory.solutions import solution_for
from card_envs.compiled import Array
from card_envs.games.fifty_two.view import AT, ROW


class PickledModelAgent(ModelAgent):
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._wrappers = self._checked_wrappers()


class PickledOnFeatures(OnFeatures):
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._sees_true_cards = not self._reader._has_worlds


class PickledEquilibrium(Equilibrium):
    """Its tables were left out, since they can be looked up again."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.stages = solution_for(self.options)


class OneHandEquilibrium(SpotPolicy):
    """The first release's `equilibrium` holds its own table, for one hand, and plays by it."""

    relies_on = Equilibrium.relies_on
    _strategy: Array
    _lines: Array
    _starts: Array

    def _lines_of(self, spots: Spots, observations: Array) -> Array:
        """A digest of all that is public about each hand's moves."""
        players, lines = self.options.players, 16 * spots.phase + spots.position
        parts = np.arange(ROW.folded, ROW.cards_drawn + 1)
        for seat in range(players):
            moves = observations[:, AT.dealer + seat + players * parts] @ 8 ** (parts[-1] - parts)
            lines = branches(lines, moves)
        return np.asarray(lines)

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        starts = self._starts[np.searchsorted(self._lines, self._lines_of(spots, observations))]
        sequences = starts[:, None] + np.cumsum(spots.legal, axis=1) - 1
        draws = self.options.max_draw + 1
        levels = self._strategy.shape[1] // draws
        level = np.minimum(spots.percentile * levels, levels - 1).astype(np.int64)
        buckets = level * draws + spots.best_draw
        weights: Array = self._strategy[sequences, buckets[:, None]] * spots.legal
        return weights
