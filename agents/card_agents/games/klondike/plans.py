"""The plans that are worth comparing: each ends as soon as it shows a card.

Nothing is learned inside a plan, so choosing a whole one gives nothing away, and hindsight in
the playouts cannot favour putting a decision off.
"""

from typing import NamedTuple

import numpy as np

from card_agents.games.klondike.macro_moves import make, sim
from card_agents.games.klondike.playouts import Stack, sorted_moves
from card_agents.games.klondike.weights import Weights
from card_agents.heuristics import action_of
from card_envs.cards import holds, only
from card_envs.compiled import Array, Int64, record, routine, rule
from card_envs.compiled.chance import scramble
from card_envs.games.klondike.rules import DRAW
from card_envs.games.klondike.state import STATE, Klondike, talon

MOST_NODES, MOST_PLANS = 256, 48
_SHOWS_STOCK = 52


class _Node:
    parent: Int64
    move: Int64
    fingerprint: Int64
    likeness: Int64
    # The cards whose move, home or onto a column, could have shown a card before the last move.
    put_off_home: Int64
    put_off_build: Int64


class _Plan:
    node: Int64
    move: Int64


class PlanTree(NamedTuple):
    """The positions in reach without showing a card. Node 0 is the root."""

    games: Array
    nodes: Array
    plans: Array


def new_tree() -> PlanTree:
    nodes, plans = np.zeros(MOST_NODES, record(_Node)), np.zeros(MOST_PLANS, record(_Plan))
    return PlanTree(np.zeros(MOST_NODES + 1, STATE), nodes, plans)


@rule
def _shows_card(game: Klondike, move: int) -> bool:
    return move == DRAW or holds(game.on_face_down, move % 52)


@rule
def _likeness(game: Klondike) -> int:
    """Like the fingerprint, but without a limit on passes it leaves out the size of the waste."""
    return sim.fingerprint(game) if game.passes else game.layout_hash ^ scramble(game.home)


@routine
def find_plans(tree: PlanTree, stack: Stack, weights: Weights) -> int:
    """Grow the tree from its root, breadth first, and return the number of plans.

    A plan is left out if its last move could have come earlier: the moves that it put first can
    as well be made afterwards, with more known.
    """
    games, nodes, plans, moves = tree.games, tree.nodes, tree.plans, stack.moves[0]
    root = nodes[0]
    root.fingerprint, root.likeness = sim.fingerprint(games[0]), _likeness(games[0])
    root.put_off_home = root.put_off_build = 0
    size, found, at = 1, 0, 0
    while at < size and found < MOST_PLANS:
        game, node = games[at], nodes[at]
        choices = sorted_moves(game, weights, stack.observation, moves)
        for other in range(size):
            if nodes[other].likeness == node.likeness:
                node.put_off_home |= nodes[other].put_off_home
                node.put_off_build |= nodes[other].put_off_build
        for choice in range(choices - 1, -1, -1):
            move = action_of(moves[choice])
            if _shows_card(game, move):
                card = only(_SHOWS_STOCK if move == DRAW else move % 52)
                put_off = node.put_off_home if move < 52 else node.put_off_build
                if not put_off & card and found < MOST_PLANS:
                    plans[found].node, plans[found].move = at, move
                    found += 1
                node.put_off_home |= card if move < 52 else 0
                node.put_off_build |= 0 if move < 52 else card
        for choice in range(choices - 1, -1, -1):
            move = action_of(moves[choice])
            if _shows_card(game, move):
                continue
            games[size] = game
            make(games[size], move)
            fingerprint, child = sim.fingerprint(games[size]), 0
            while child < size and nodes[child].fingerprint != fingerprint:
                child += 1
            if child == MOST_NODES:
                continue
            if child == size:
                new = nodes[child]
                new.parent, new.move, new.fingerprint = at, move, fingerprint
                new.likeness, new.put_off_home, new.put_off_build = _likeness(games[size]), 0, 0
                size += 1
            # A draw would have covered the card of the waste, so that move could not wait.
            lost = only(_SHOWS_STOCK) if holds(talon(game), move % 52) else 0
            nodes[child].put_off_home |= node.put_off_home
            nodes[child].put_off_build |= node.put_off_build & ~lost
        at += 1
    return found


@rule
def write_plan(tree: PlanTree, plan: int, moves: Array) -> int:
    """Write a plan's macro moves in order, and return how many there are."""
    length, at = 1, tree.plans[plan].node
    while at:
        length, at = length + 1, tree.nodes[at].parent
    moves[length - 1], at = tree.plans[plan].move, tree.plans[plan].node
    for place in range(length - 2, -1, -1):
        moves[place], at = tree.nodes[at].move, tree.nodes[at].parent
    return length
