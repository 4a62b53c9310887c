"""What one player can expect from a hand, if everyone's cards and stages are known."""

from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.theory.hand import Hand
from card_agents.games.fifty_two.theory.stages import CERTAIN
from card_agents.games.fifty_two.theory.tree import DRAWS, FIRST, PLAYER, sampled_move
from card_envs.cards import holds
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.vectors import BLOCK, load, total
from card_envs.games.fifty_two.actions import FOLD, PAT, STAY
from card_envs.games.fifty_two.rules import choosing_together
from card_envs.games.fifty_two.tally import MOVE_KINDS
from card_envs.games.shared.table import to_the_left

_RARE_LINE = 1 / 64  # From there on one move is sampled, in place of all.


class TableModel(NamedTuple):
    """The agents at a table, and what its leaves pay."""

    strategies: Array  # [agents, stages, sequences, buckets]
    line_up: Array  # The agent of the player, and of each seat to its left.
    sure: Array  # [pots, leaves, positions]
    stakes: Array
    endings: Array  # [draws, buckets, levels]
    weaker: Array  # Likewise: the chance to lose to a hand of each level.


class Cases(NamedTuple):
    """The points of a hand that are to be valued, with one entry for each."""

    stages: Array
    pots: Array  # By their numbers.
    positions: Array  # The player's.
    nodes: Array
    drawn: Array  # Two bits for the size of each position's draw so far.
    buckets: Array  # [cases, positions]
    keys: Array


def outlooks(hand: Hand, table: TableModel, cases: Cases) -> Array:
    size, found = len(hand.paths), np.empty(len(cases.nodes))
    cases = Cases(*(np.array(each, np.int64, order="C") for each in cases))
    _look_ahead(hand, table, cases, np.empty((size, 2), np.int64), np.empty(size), found)
    return found


@kernel
def _look_ahead(
    hand: Hand, table: TableModel, cases: Cases, stack: Array, weights: Array, found: Array
) -> None:
    players = len(table.line_up)
    for row in range(len(found)):
        stage, own, buckets = cases.stages[row], cases.positions[row], cases.buckets[row]
        stack[0, 0], stack[0, 1], weights[0] = cases.nodes[row], cases.drawn[row], 1.0
        size, key, found[row] = 1, cases.keys[row], 0.0
        while size:
            size -= 1
            node, drawn, weight = stack[size, 0], stack[size, 1], weights[size]
            leaf = hand.leaf_of[node]
            if leaf >= 0:
                wins = _chance_to_win(table, hand.tree.shown[leaf], own, drawn, buckets)
                at = cases.pots[row], leaf, own
                payoff = table.sure[at] + wins * table.stakes[at]
                found[row] += weight * payoff
                continue
            choice = hand.tree.choices[hand.choice_of[node]]
            mover, chosen, place = choice[PLAYER], -1, 0
            strategy = table.strategies[table.line_up[(mover + players - own) % players], stage]
            if weight < _RARE_LINE:
                key = branch(key, 0)
                chosen = sampled_move(strategy, choice, buckets[mover], key)
            for move in range(hand.children.shape[1]):
                if hand.children[node, move] < 0:
                    continue
                share = strategy[choice[FIRST] + place, buckets[mover]] / CERTAIN
                if place == chosen or (chosen < 0 and share):
                    stack[size, 0] = hand.children[node, move]
                    stack[size, 1] = drawn | max(move - PAT, 0) << 2 * mover
                    weights[size] = weight * (share if chosen < 0 else 1.0)
                    size += 1
                place += 1


@rule
def _chance_to_win(table: TableModel, shown: Array, own: int, drawn: int, buckets: Array) -> float:
    chance = 0.0
    for start in range(0, table.endings.shape[2] if shown[own, DRAWS] else 0, BLOCK):
        wins = load(table.endings[drawn >> 2 * own & 3, buckets[own]], start)
        for other in range(len(shown)):
            if other != own and shown[other, DRAWS]:
                wins = wins * load(table.weaker[drawn >> 2 * other & 3, buckets[other]], start)
        chance += total(wins)
    return chance


@kernel
def locate(children: Array, games: Array, nodes: Array, drawn: Array) -> None:
    """Where each game stands in its hand's tree, with the draws so far as `Cases` has them."""
    for row in range(len(games)):
        game, node = games[row], 0
        for place in range(game.public_count):
            node = children[node, game.public_moves[place] % MOVE_KINDS]
        drawn[row] = 0
        for position in range(game.num_players):
            seat = to_the_left(game, game.dealer, position + 1)
            drawn[row] |= int(game.cards_drawn[seat]) << 2 * position
            if choosing_together(game) and holds(game.in_hand & ~game.waiting, seat):
                node = children[node, STAY if holds(game.coins, seat) else FOLD]
        nodes[row] = node
