"""Keeping an agent out of loops in a game that runs without `no_repeat`.

The guard notes each position that it is asked about, under the game's step count. A position
with a count that it has already passed means an undo or a new game, and drops the later notes.
So it needs no word of resets, and asking twice changes nothing.
"""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from card_agents.agent import Policy
from card_envs import Batch, Step
from card_envs.compiled import Array, Int64, kernel, record, rule
from card_envs.games import Game
from card_envs.options import Options

_NEVER = -1


class _Visit:
    steps: Int64
    stage: Int64
    fingerprint: Int64


_VISIT = record(_Visit)


class _Trails:
    """The positions that the games of one batch have been in, oldest first."""

    def __init__(self, games: int) -> None:
        self.visits = np.zeros((games, 16), _VISIT)
        self.lengths = np.zeros(games, np.int64)

    def make_room(self) -> None:
        games, width = self.visits.shape
        if self.lengths.max() == width:
            wider = np.zeros((games, 2 * width), _VISIT)
            wider[:, :width] = self.visits
            self.visits = wider


@rule
def _last_visit(trail: Array, length: int, stage: int, fingerprint: int) -> int:
    for place in range(length - 1, -1, -1):
        if trail[place].stage != stage:  # No position from an earlier stage can come back.
            break
        if trail[place].fingerprint == fingerprint:
            return place
    return _NEVER


@functools.cache
def _loop_for(definition: Game) -> Callable[..., None]:
    rules = definition.rules

    @kernel
    def keep_stalest(
        games: Array, rows: Array, visits: Array, lengths: Array, masks: Array, trial: Array
    ) -> None:
        for index in range(len(rows)):
            row, mask = rows[index], masks[index]
            game, trail, length = games[row], visits[row], lengths[row]
            while length and trail[length - 1].steps >= game.steps:
                length -= 1
            visit = trail[length]
            visit.steps = game.steps
            visit.stage, visit.fingerprint = rules.stage(game), rules.fingerprint(game)
            lengths[row] = length + 1

            stalest = length
            for action in range(len(mask)):
                if mask[action]:
                    # A move that shows a hidden card starts a stage, whichever card it shows.
                    trial[0] = game
                    rules.play(trial[0], action)
                    stage, fingerprint = rules.stage(trial[0]), rules.fingerprint(trial[0])
                    when = _last_visit(trail, length + 1, stage, fingerprint)
                    if when < stalest:
                        stalest = when
                        for earlier in range(action):
                            mask[earlier] = 0
                    mask[action] = when == stalest

    return keep_stalest


class LoopGuard:
    """Masks what `no_repeat` would mask, in any number of batches.

    Where only repeats remain it keeps the move to the position visited longest ago. That walks
    through all the positions in reach, and so comes upon any way on or out.
    """

    def __init__(self) -> None:
        self._trails: weakref.WeakKeyDictionary[Batch, _Trails] = weakref.WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return LoopGuard, ()  # A copy meets other batches.

    def allowed(self, batch: Batch, step: Step, rows: Array) -> Array:
        """The masks of these live games, less the moves that loop."""
        masks: Array = step.action_mask[rows]
        if getattr(batch.options, "no_repeat", True):
            return masks
        if batch not in self._trails:
            self._trails[batch] = _Trails(batch.num_envs)
        trails, games = self._trails[batch], batch.snapshot()._states
        trails.make_room()
        loop = _loop_for(batch.game)
        loop(games, rows, trails.visits, trails.lengths, masks, games[:1].copy())
        return masks


class LoopFreePolicy(Policy):
    """A policy that makes the moves it would make under `no_repeat`, also without it."""

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        super().__init__(game, options, seed)
        self._guard = LoopGuard()

    def allowed(self, batch: Batch, step: Step, rows: Array) -> Array:
        return self._guard.allowed(batch, step, rows)
