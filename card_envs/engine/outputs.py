"""The arrays that a step fills, and how they are used again once nobody holds them."""

from collections import deque
from sys import getrefcount
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array
from card_envs.engine import loops

# Enough for a loop that holds its last two steps while it takes the next.
_MOST_RECYCLED = 3


class Step(NamedTuple):
    """What a batch shows after a reset or a step. Each array has one row for each game.

    If a game has ended and was dealt again in this step, `observation`, `action_mask` and `player`
    belong to the new game, and the other fields to the game that ended.

    Attributes:
        observation: What the player to act sees, as int8.
        action_mask: 1 for each legal action of the player to act and 0 for the others, as int8.
        player: The seat that is to act.
        rewards: What this step paid each seat, as float64 of the shape (games, players).
        terminated: Whether the game has ended by its rules.
        truncated: Whether the game was cut off at `max_steps`.
        won: Whether the game was won. In a table game it has the shape (games, players).
        illegal: Whether the action was masked, under `illegal="lenient"`.
        final_observation: The last observation of each game that has just ended. The other rows
            mean nothing. It is None unless the batch was made with `final_observation=True`.
    """

    observation: Array  # For the player to act.
    action_mask: Array
    player: Array
    rewards: Array  # [games, players]
    terminated: Array
    truncated: Array
    won: Array  # [games] in a solitaire, [games, players] at a table.
    illegal: Array
    final_observation: Array | None  # Meaningful in the rows of the games that just ended.


class Sizes(NamedTuple):
    games: int
    players: int
    observation: int
    actions: int
    solitaire: bool
    keeps_final: bool


class Outputs:
    """One step's arrays: `written` is for the compiled loop, and `step` for the caller.

    The caller gets views, so that it cannot change a shape that the compiled loop trusts.
    """

    def __init__(self, sizes: Sizes, final_legal: Array) -> None:
        games, players, size, actions, solitaire, keeps_final = sizes
        self.written = (
            np.empty((games, size), np.int8),
            np.empty((games, actions), np.int8),
            np.empty(games, np.int64),
            np.empty((games, players)),
            np.empty((3, games), bool),
            np.empty((games, players), bool),
            np.zeros((games * keeps_final, size), np.int8),
            final_legal,
        )
        self.step = self._views(solitaire, keeps_final)
        # A view of a view refers straight to the array that owns the memory, so both are watched.
        self.watched: tuple[object, ...] = (self.step, *self.written[:6], *self.step[:-1])
        if keeps_final:
            self.watched += (self.written[6], self.step.final_observation)
        self.own_references = sum(map(getrefcount, self.watched))
        self.own_step_references = getrefcount(self.step)

    def _views(self, solitaire: bool, keeps_final: bool) -> Step:
        observation, mask, player, rewards, flags, won, final, _ = self.written
        return Step(
            observation[:],
            mask[:],
            player[:],
            rewards[:],
            flags[loops.IS_TERMINATED],
            flags[loops.IS_TRUNCATED],
            won[:, 0] if solitaire else won[:],
            flags[loops.IS_ILLEGAL],
            final[:] if keeps_final else None,
        )


class Recycler:
    """Hands out arrays that nobody else refers to, and so are as good as new.

    New arrays for each step would cost a small batch its time in NumPy's calls, and a large one in
    page faults. Any view, tensor or buffer of an array counts as a reference to it.
    """

    def __init__(self, sizes: Sizes, final_legal: Array) -> None:
        self._sizes, self._final_legal = sizes, final_legal
        self._recent: deque[Outputs] = deque(maxlen=_MOST_RECYCLED)

    def new(self) -> Outputs:
        return Outputs(self._sizes, self._final_legal)

    def unused(self) -> Outputs:
        for outputs in self._recent:
            # Most often the caller holds a whole step, which is the quickest thing to tell.
            if getrefcount(outputs.step) > outputs.own_step_references:
                continue
            if sum(map(getrefcount, outputs.watched)) == outputs.own_references:
                if (final := outputs.step.final_observation) is not None:
                    final.fill(0)
                return outputs
        self._recent.append(outputs := self.new())
        return outputs
