"""What the solitaires' heuristics share: reading an observation, and the loop over a batch.

A heuristic gives each legal move a *worth*, the sum of the weights of the rules that apply to
it, and plays the worthiest. Its module has `best_move(observation, mask, weights, blank)`, where
`blank` is a record that holds the options and no cards.
"""

import functools
import sys
from abc import abstractmethod
from collections.abc import Callable
from types import ModuleType

import numpy as np

from card_agents.players._loop_guard import LoopFreePolicy
from card_envs.cards import ALL_RANKS, CardSet
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.primitives import LANES, cards_at, cards_under, count
from card_envs.games import Game
from card_envs.options import Options

# A rated move is one number, its worth above its action, so that the best is the greatest.
_ACTIONS = 512
NO_MOVE = -(1 << 40)


@rule
def rated(action: int, worth: float) -> int:
    return int(worth) * _ACTIONS + action


@rule
def action_of(rated_move: int) -> int:
    return rated_move % _ACTIONS


@rule
def read_cards(row: Array, start: int) -> CardSet:
    """The cards that a part marks. The row must go on for `LANES` values from its start."""
    return cards_at(row[start : start + LANES], 1)


@rule
def column_from(columns: Array, depths: Array, card: int, depth: int) -> CardSet:
    """The cards of this card's column that at least `depth` cards cover. Empty off the columns."""
    return cards_at(columns, columns[card]) & ~cards_under(depths, depth) if columns[card] else 0


@rule
def cards_before(home: CardSet, card: int) -> int:
    """How many cards of its suit must go home before this one can."""
    return card % 13 - count(home >> card - card % 13 & ALL_RANKS)


@functools.cache
def _loop_for(advice: ModuleType) -> Callable[..., None]:
    @kernel
    def best_moves(
        observations: Array, masks: Array, weights: tuple[int, ...], blank: Array, actions: Array
    ) -> None:
        for row in range(len(actions)):
            actions[row] = advice.best_move(observations[row], masks[row], weights, blank[0])

    return best_moves


def _padded(name: str, rows: Array, shape: tuple[int, int]) -> Array:
    if np.shape(rows) != shape:
        raise ValueError(f"the {name} must have the shape {shape}, not {np.shape(rows)}")
    padded = np.zeros((shape[0], shape[1] + LANES), np.int8)
    padded[:, : shape[1]] = rows
    return padded


class RulesOfThumb(LoopFreePolicy):
    """Plays by the `best_move` of the module that defines the subclass."""

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        super().__init__(game, options, seed)
        self._blank = game.blank(options)

    @property
    @abstractmethod
    def weights(self) -> tuple[int, ...]:
        """What each rule is worth under the agent's options."""

    def decide(self, observations: Array, masks: Array) -> Array:
        actions = np.empty(len(masks), np.int64)
        observation_size = self.game.observation_layout(self.options).size
        mask_size = self.game.action_layout(self.options).size
        _loop_for(sys.modules[self.__module__])(
            _padded("observations", observations, (len(masks), observation_size)),
            _padded("masks", masks, (len(masks), mask_size)),
            self.weights,
            self._blank,
            actions,
        )
        return actions
