"""The player: a network scores each legal move from a row of features, and the best is played.

The module of a game's name works out the rows from an observation. Its `survey` finds what all
moves of a position need, and its `describe` writes one move's row of `WIDTH` numbers.
"""

import functools
import importlib
from collections.abc import Callable
from types import ModuleType

import numpy as np

from card_agents.agent.base import Policy
from card_agents.agent.turn import Turn
from card_agents.networks.policy.perceptron import forward
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.stored.reinforce.columns import FACTS, LINKS
from card_envs.compiled import Array, kernel
from card_envs.options import Options

_MOST_CONTEXT = 128


@functools.cache
def _loop_for(features: ModuleType) -> Callable[..., None]:
    survey, describe = features.survey, features.describe

    @kernel
    def describe_moves(seen: Array, owners: Array, moves: Array, rows: Array, work: Array) -> None:
        facts, links, context = work
        for move in range(len(owners)):
            observation = seen[owners[move]]
            if move == 0 or owners[move] != owners[move - 1]:
                if move + 1 == len(owners) or owners[move] != owners[move + 1]:
                    continue  # An only move needs no score.
                survey(observation, facts, links, context)
            describe(observation, facts, links, context, moves[move], rows[move])

    return describe_moves


def _legal_moves(observations: Array, masks: Array) -> tuple[Array, Array, Array]:
    """For each move: the row of its position, the move, and the action that starts it."""
    owners, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    return owners, actions, actions


class ScorerAgent(Policy):
    def __init__(self, checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> None:
        super().__init__(config.game, options, seed)
        width = config.tables["reinforce"].width
        shapes = {"first": (self._features.WIDTH, width), "first_bias": (width,)}
        shapes |= {"second": (width, width // 2), "second_bias": (width // 2,)}
        self._weights = checkpoint.layers("scorer", shapes | {"last": (width // 2,)})

    @property
    def _features(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self.game.name}")

    def play(self, turn: Turn) -> Array:
        seen = np.ascontiguousarray(turn.observations)
        list_moves = getattr(self._features, "list_moves", _legal_moves)
        owners, moves, actions = map(np.ascontiguousarray, list_moves(seen, turn.masks))
        rows = np.zeros((len(owners), self._features.WIDTH), np.float32)
        facts, links = np.zeros((53, FACTS), np.float32), np.zeros((LINKS, 53), np.int64)
        work = facts, links, np.zeros(_MOST_CONTEXT, np.float32)
        _loop_for(self._features)(seen, owners, moves, rows, work)

        # Each position's first move of the highest score.
        scores, starts = self._scores(rows), np.searchsorted(owners, np.arange(len(seen)))
        best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[owners])
        return np.asarray(actions[best[np.searchsorted(best, starts)]])

    def _scores(self, rows: Array) -> Array:
        """In float64 and rounded, so that the size of the batch cannot settle a tie."""
        weights = self._weights | {"last_bias": np.zeros(())}
        return forward(weights, rows.astype(np.float64)).round(8)
