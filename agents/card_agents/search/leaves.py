"""What a position at a search's leaf is worth: by a rollout or by a solver."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Protocol

import numpy as np

from card_agents.agent.heuristic import BestMove, Heuristic
from card_agents.search.exact.depth_first import search_for
from card_agents.search.exact.moves import PRUNED, SolvingMethod
from card_agents.search.exact.table import table_size
from card_agents.search.exact.workspace import (
    MOVES_A_CALL,
    PAUSED,
    ROUND,
    UNKNOWN,
    WON,
    Workspace,
    begin,
)
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import LANES, copy_record, scratch
from card_envs.engine.actions import random_legal, write_mask
from card_envs.engine.history import NO_HISTORY
from card_envs.engine.sim import LIVE, sim_for, to_act
from card_envs.games import Game
from card_envs.options import Options

_LONGEST_ROLLOUT = 10_000  # For a game that has no `max_steps`.
_ROLLOUT = -7  # A branch of a world's key that neither a game nor the engine uses.
_SLOTS_CLEARED_A_NODE = 256


class LeafValue(Protocol):
    def __call__(self, leaves: Array, seat: int, /) -> tuple[Array, int]:
        """The seat's value of each of the records [worlds, candidates], and the nodes spent.

        It may change the records. NaN leaves a world out.
        """


class FinalValue(Hashable, Protocol):
    """A compiled rule: what a finished game is worth to a seat."""

    def __call__(self, game: Any, seat: int, /) -> float: ...


# Values the first leaves, until it has spent some nodes. Gives how many it valued, and the nodes.
SlicedLoop = Callable[..., tuple[int, int]]


def in_slices(loop: SlicedLoop, leaves: Array, values: Array, *arguments: Any) -> int:
    """Run a loop over all leaves, in calls so short that Ctrl-C is heard. Returns the nodes."""
    done = nodes = 0
    while done < len(leaves):
        valued, spent = loop(leaves[done:], values[done:], MOVES_A_CALL, *arguments)
        done, nodes = done + valued, nodes + spent
    return nodes


@functools.cache
def _rollout_loop(
    definition: Game, best_move: BestMove | None, final_value: FinalValue | None
) -> SlicedLoop:
    sim = sim_for(definition)
    policy: Any = best_move
    value: Any = final_value
    has_policy, has_value = policy is not None, value is not None
    win_bonus = 1.0 if definition.solitaire else 0.0

    @kernel
    def roll_out(
        leaves: Array,
        values: Array,
        enough: int,
        seat: int,
        weights: Any,
        blank: Array,
        observation: Array,
        mask: Array,
    ) -> tuple[int, int]:
        legal, no_history, nodes = scratch(), scratch()[:0], 0
        for index in range(len(leaves)):
            game = leaves[index]
            key = branch(game.key, _ROLLOUT)
            for move in range(_LONGEST_ROLLOUT):
                if sim.legal_actions(game, no_history, legal) != LIVE:
                    break
                if has_policy:  # Each seat plays from its own observation.
                    sim.observe(game, to_act(game), observation[:-LANES])
                    write_mask(legal, mask[:-LANES])
                    action = policy(observation, mask, weights, blank[0])
                else:
                    action = random_legal(legal, branch(key, move))
                sim.play(game, action)
                game.steps += 1
                nodes += 1
            if has_value:
                values[index] = value(game, seat)
            else:
                values[index] = sim.score(game, seat) + win_bonus * sim.winners(game)
            if nodes >= enough:
                return index + 1, nodes
        return len(leaves), nodes

    return roll_out


class Rollouts:
    """Plays each leaf to its end, by a heuristic or else at random.

    Without a `final_value`, an ending is worth its return, and in a solitaire 1 more for a win.
    """

    def __init__(
        self,
        game: Game,
        options: Options,
        heuristic: Heuristic | None = None,
        final_value: FinalValue | None = None,
    ) -> None:
        self._loop = _rollout_loop(game, heuristic.best_move if heuristic else None, final_value)
        self._arguments = (
            heuristic.weights if heuristic else 0,
            game.blank(options),
            np.zeros(game.observation_layout(options).size + LANES, np.int8),
            np.zeros(game.action_layout(options).size + LANES, np.int8),
        )

    def __call__(self, leaves: Array, seat: int) -> tuple[Array, int]:
        values = np.empty(leaves.shape)
        flat = leaves.reshape(-1), values.reshape(-1)
        return values, in_slices(self._loop, *flat, seat, *self._arguments)


@functools.cache
def _solving_loop(search: Any) -> SlicedLoop:
    @kernel
    def solve_leaves(
        leaves: Array, values: Array, enough: int, space: Workspace, limit: int
    ) -> tuple[int, int]:
        table, this, nodes = space.table, space.rounds[0], 0
        for world in range(len(leaves)):
            # The candidates share a table, since most positions are reached after several of them.
            for slot in range(len(table)):
                table[slot] = 0
            left = limit
            for candidate in range(leaves.shape[1]):
                copy_record(space.games[0], leaves[world, candidate])
                begin(this, PRUNED, 0, left)
                verdict = PAUSED
                while verdict == PAUSED:
                    verdict = search.run(space, enough)
                left -= this.nodes
                if verdict == UNKNOWN or not left:
                    break
                values[world, candidate] = verdict == WON
            nodes += limit - left + len(table) // _SLOTS_CLEARED_A_NODE
            if nodes >= enough:
                return world + 1, nodes
        return len(leaves), nodes

    return solve_leaves


class Solved:
    """1 for a leaf that a depth-first solver wins, in a solitaire whose positions never come back.

    A world that needs more than `limit` nodes is left out.
    """

    def __init__(self, game: Game, method: SolvingMethod, limit: int, longest_game: int) -> None:
        self._loop, self._limit = _solving_loop(search_for(game, method.tactics)), limit
        self._space = Workspace(
            np.empty(longest_game + 1, game.rules.STATE),
            np.empty((longest_game + 1, method.notes), np.int32),
            np.empty(table_size(limit), np.int64),
            NO_HISTORY,
            np.empty(0, np.int32),  # No line is wanted.
            np.zeros(1, ROUND),
        )

    def __call__(self, leaves: Array, seat: int) -> tuple[Array, int]:
        values = np.full(leaves.shape, np.nan)
        return values, in_slices(self._loop, leaves, values, self._space, self._limit)
