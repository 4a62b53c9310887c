"""Klondike by playouts after each plan up to the next new card. With none hidden, by the solver."""

import functools

import numpy as np

from card_agents.games.klondike import heuristic, tactics
from card_agents.games.klondike.macro_moves import MOST_ACTIONS_IN_ONE, make_and_write
from card_agents.games.klondike.plans import MOST_NODES, PlanTree, find_plans, new_tree, write_plan
from card_agents.games.klondike.playouts import Stack, new_stack, play_out, value_of
from card_agents.games.klondike.weights import Weights, weights_for
from card_agents.search.exact.depth_first import DepthFirst
from card_agents.search.leaves import LeafValue, in_slices
from card_agents.search.planner import Decision, Plan
from card_agents.search.search import SolvingSearch
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import scratch_copy
from card_envs.games.klondike.view import hidden
from card_envs.options import Options

_MOVES_TAKEN_BACK, _CREDIT_FOR_PROGRESS = 100, 0.2
_NODES_TO_SET_UP = 3


@kernel
def _write_plans(
    tree: PlanTree, stack: Stack, weights: Weights, moves: Array, actions: Array, ends: Array
) -> int:
    """Write the plans' actions one after another, and where each ends. Returns their number."""
    plans, size = find_plans(tree, stack, weights), 0
    for plan in range(plans):
        game = scratch_copy(tree.games[0])
        for move in moves[: write_plan(tree, plan, moves)]:
            size += make_and_write(game, move, actions[size:])
        ends[plan] = size
    return plans


@kernel
def _play_out_leaves(
    leaves: Array, values: Array, enough: int, stack: Stack, weights: Weights
) -> tuple[int, int]:
    nodes = 0
    for world in range(len(leaves)):
        for candidate in range(leaves.shape[1]):
            stack.games[0] = leaves[world, candidate]
            salt = branch(stack.games[0].key, candidate)
            fewest, made = play_out(stack, weights, _MOVES_TAKEN_BACK, salt)
            values[world, candidate] = value_of(fewest, _CREDIT_FOR_PROGRESS)
            nodes += made + _NODES_TO_SET_UP
        if nodes >= enough:
            return world + 1, nodes
    return len(leaves), nodes


class Player(SolvingSearch):
    default_nodes = 550_000
    heuristic_class = heuristic.Player
    method = DepthFirst(tactics)
    promising_value = 1.0  # With no win in a whole round, more worlds would not save the game.

    def candidates(self, decision: Decision) -> list[Plan]:
        plans = self._plans_to_a_new_card(decision) if hidden(decision.records[0]) else []
        return [plan for plan in plans if decision.mask[plan[0]]] or self.solved(decision)

    def leaf_value(self, options: Options) -> LeafValue:
        weights = weights_for(options.as_dict()["passes"] or 0)

        def playouts(leaves: Array, seat: int) -> tuple[Array, int]:
            values = np.empty(leaves.shape)
            self._stack.tried[:] = 0
            return values, in_slices(_play_out_leaves, leaves, values, self._stack, weights)

        return playouts

    def _plans_to_a_new_card(self, decision: Decision) -> list[Plan]:
        tree, weights = self._tree, weights_for(int(decision.records[0].passes))
        tree.games[0] = decision.records[0]
        moves, ends = np.empty(MOST_NODES + 1, np.int64), np.empty(len(tree.plans), np.int64)
        actions = np.empty(len(ends) * len(moves) * MOST_ACTIONS_IN_ONE, np.int16)
        found = _write_plans(tree, self._stack, weights, moves, actions, ends)
        return [plan.tolist() for plan in np.split(actions, ends[:found])[:-1]]

    @functools.cached_property
    def _tree(self) -> PlanTree:
        return new_tree()

    @functools.cached_property
    def _stack(self) -> Stack:
        return new_stack()
