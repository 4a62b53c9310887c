"""What the games' heuristics share: reading an observation, and the loop over a batch.

A heuristic gives each legal move a value, the sum of the weights of the rules of thumb that apply
to it, and plays the best.
"""

import functools
from abc import abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, ClassVar, Protocol

import numpy as np

from card_agents.agent.base import Policy
from card_agents.agent.turn import Turn
from card_envs.cards import ALL_RANKS, CardSet
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.primitives import LANES, cards_at, cards_under, count
from card_envs.errors import InputError


class BestMove(Hashable, Protocol):
    """A compiled rule. Both rows go on for `LANES` spare values; `blank` holds only the options."""

    def __call__(self, observation: Array, mask: Array, weights: Any, blank: Any, /) -> int: ...


# A rated move is one number, its value above its action, so that the best is the greatest.
_ACTIONS = 512
NO_MOVE = -(1 << 40)


@rule
def rated(action: int, value: float) -> int:
    return int(value) * _ACTIONS + action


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
    return card % 13 - count((home >> (card - card % 13)) & ALL_RANKS)


@functools.cache
def _loop_for(best_move: BestMove) -> Callable[..., None]:
    @kernel
    def best_moves(
        observations: Array, masks: Array, weights: Any, blank: Array, actions: Array
    ) -> None:
        for row in range(len(actions)):
            actions[row] = best_move(observations[row], masks[row], weights, blank[0])

    return best_moves


def _padded(name: str, rows: Array, shape: tuple[int, int]) -> Array:
    if np.shape(rows) != shape:
        raise InputError(f"the {name} must have the shape {shape}, not {np.shape(rows)}")
    padded = np.zeros((shape[0], shape[1] + LANES), np.int8)
    padded[:, : shape[1]] = rows
    return padded


class Heuristic(Policy):
    """Plays by a compiled rule, which a search can also play its rollouts by."""

    best_move: ClassVar[BestMove]

    @property
    @abstractmethod
    def weights(self) -> Any:
        """The numbers that `best_move` goes by, under the agent's options."""

    @functools.cached_property
    def blank(self) -> Array:
        return self.game.blank(self.options)

    @functools.cached_property
    def _sizes(self) -> tuple[int, int]:
        game, options = self.game, self.options
        return game.observation_layout(options).size, game.action_layout(options).size

    def play(self, turn: Turn) -> Array:
        observations, masks = turn.observations, turn.masks
        actions = np.empty(len(masks), np.int64)
        observation_size, mask_size = self._sizes
        _loop_for(self.best_move)(
            _padded("observations", observations, (len(masks), observation_size)),
            _padded("masks", masks, (len(masks), mask_size)),
            self.weights,
            self.blank,
            actions,
        )
        return actions
