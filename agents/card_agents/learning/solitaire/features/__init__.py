"""A row of numbers for each legal move, worked out from the observation alone.

A row tells of the cards around the move (the one beneath, the one it goes onto, those that fit
on it) and never names a suit or a column, so all that is learned holds for every suit.
Each game's module gives `WIDTH`, `survey` for a position and `describe` for one of its moves. One
that looks further than the legal moves also gives `list_moves`.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from card_agents.learning.solitaire.features.columns import FACTS, LINKS, MOST_CONTEXT
from card_envs.compiled import Array, kernel
from card_envs.games import Game


def _module(game: Game) -> Any:
    return importlib.import_module(f"{__name__}.{game.name}")


def row_width(game: Game) -> int:
    return int(_module(game).WIDTH)


@functools.cache
def _loop_for(game: Game) -> Callable[..., None]:
    features = _module(game)

    @kernel
    def describe_moves(
        observations: Array,
        owners: Array,
        actions: Array,
        rows: Array,
        facts: Array,
        links: Array,
        context: Array,
    ) -> None:
        for move in range(len(owners)):
            observation = observations[owners[move]]
            if move == 0 or owners[move] != owners[move - 1]:
                if move + 1 == len(owners) or owners[move] != owners[move + 1]:
                    continue  # An only move needs no score.
                features.survey(observation, facts, links, context)
            features.describe(observation, facts, links, context, actions[move], rows[move])

    return describe_moves


def moves_to_score(game: Game, observations: Array, masks: Array) -> tuple[Array, Array, Array]:
    """For each move: its row of `observations`, what to describe, and the action that starts it."""
    if lister := getattr(_module(game), "list_moves", None):
        listed: tuple[Array, Array, Array] = lister(observations, masks)
        return listed
    owners, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    return owners, actions, actions


def move_rows(game: Game, observations: Array, owners: Array, actions: Array) -> Array:
    """A row for each move, given as a row of `observations` (in order) and an action."""
    rows = np.zeros((len(owners), row_width(game)), np.float32)
    work = np.zeros((53, FACTS), np.float32), np.zeros((LINKS, 53), np.int64)
    context = np.zeros(MOST_CONTEXT, np.float32)
    moves = np.ascontiguousarray(owners), np.ascontiguousarray(actions)
    _loop_for(game)(np.ascontiguousarray(observations), *moves, rows, *work, context)
    return rows
