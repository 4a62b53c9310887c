"""A row of numbers for each legal move, worked out from the observation alone.

A row tells of the cards around the move (the one beneath, the one it goes onto, those that fit
on it) and never names a suit or a column, so all that is learned holds for every suit.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from card_envs.compiled import Array, kernel

# The room that features work in: facts by card, links between cards, and facts of the position.
FACTS, LINKS, MOST_CONTEXT = 20, 3, 128


class Survey(Protocol):
    """A compiled rule that works out what all moves of a position need."""

    def __call__(
        self, observation: Array, facts: Array, links: Array, context: Array, /
    ) -> None: ...


class Describe(Protocol):
    """A compiled rule that writes one move's row."""

    def __call__(
        self,
        observation: Array,
        facts: Array,
        links: Array,
        context: Array,
        move: int,
        row: Array,
        /,
    ) -> None: ...


@dataclass(frozen=True)
class MoveFeatures:
    """What a solitaire gives for the method `reinforce`."""

    width: int
    survey: Survey
    describe: Describe
    # For one that looks further than the legal actions: what `moves_to_score` gives.
    list_macro_moves: Callable[[Array, Array], tuple[Array, Array, Array]] | None = None


@functools.cache
def _loop_for(features: MoveFeatures) -> Callable[..., None]:
    survey, describe = features.survey, features.describe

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
                survey(observation, facts, links, context)
            describe(observation, facts, links, context, actions[move], rows[move])

    return describe_moves


def moves_to_score(
    features: MoveFeatures, observations: Array, masks: Array
) -> tuple[Array, Array, Array]:
    """For each move: its row of `observations`, what to describe, and the action that starts it."""
    if features.list_macro_moves:
        return features.list_macro_moves(observations, masks)
    owners, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    return owners, actions, actions


def move_rows(features: MoveFeatures, observations: Array, owners: Array, actions: Array) -> Array:
    """A row for each move, given as a row of `observations` (in order) and an action."""
    rows = np.zeros((len(owners), features.width), np.float32)
    work = np.zeros((53, FACTS), np.float32), np.zeros((LINKS, 53), np.int64)
    context = np.zeros(MOST_CONTEXT, np.float32)
    moves = np.ascontiguousarray(owners), np.ascontiguousarray(actions)
    _loop_for(features)(np.ascontiguousarray(observations), *moves, rows, *work, context)
    return rows
