"""Shuffles the unseen stock many times, solves each, and makes the move that wins most often."""

from typing import ClassVar

import numpy as np

from card_agents.agent import Agent
from card_agents.players.golf.heuristic import Player as Heuristic
from card_agents.solvers import depth_first, golf
from card_agents.solvers.moves import PRUNED, UNKNOWN, WON, list_actions
from card_agents.solvers.solver import NO_HISTORY, NODES
from card_agents.solvers.table import table_size
from card_envs import Batch, Step
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import count, scratch
from card_envs.engine.inputs import read_seed
from card_envs.games import Game
from card_envs.games.golf import rules, view
from card_envs.options import Kind, Options

_search = depth_first.search_for(golf)
_LONGEST_GAME = 52
# A shuffle that needs more nodes is left out. Free draws make for far larger searches.
_NODES_A_SHUFFLE = {True: 12_000, False: 190_000}
_SLOTS_CLEARED_A_NODE = 256


@kernel
def _count_wins(
    records: Array,
    games: Array,
    notes: Array,
    table: Array,
    history: Array,
    line: Array,
    nodes: int,
    nodes_a_shuffle: int,
    seed: int,
    shares: Array,
) -> None:
    actions, verdicts = scratch(), scratch()
    for row in range(len(records)):
        real, guess = records[row], games[_LONGEST_GAME]
        size = list_actions(rules.legal_moves(real), actions)
        key = branch(scramble(seed), real.layout_hash ^ rules.stock(real))  # All in plain view.
        spent = shuffles = 0
        while spent < nodes:
            games[_LONGEST_GAME] = real
            guess.key = key = branch(key, 0)
            view.resample_hidden(guess, 0, key)
            # The moves share a table, since most positions are reached after several of them.
            for slot in range(len(table)):
                table[slot] = 0
            left, decided = nodes_a_shuffle, True
            for index in range(size):
                games[0] = guess
                rules.play(games[0], int(actions[index]))
                verdicts[index], used, _ = _search(
                    games, notes, table, history, line, np.int64(PRUNED), np.int64(0), left
                )
                left -= used
                if verdicts[index] == UNKNOWN or not left:
                    decided = False
                    break
            spent += nodes_a_shuffle - left + 1 + len(table) // _SLOTS_CLEARED_A_NODE
            if decided:
                shuffles += 1
                for index in range(size):
                    shares[row, actions[index]] += verdicts[index] == WON
            if count(view.hidden(real)) < 2:
                break
        for index in range(size):
            shares[row, actions[index]] /= max(shuffles, 1)


def win_shares(records: Array, nodes: int, seed: int) -> Array:
    """For each record and action, the share of shuffled stocks that can be won after it."""
    if records.dtype != rules.STATE:
        raise TypeError("win_shares takes records of golf")
    limit = min(NODES.check("nodes", nodes), _NODES_A_SHUFFLE[bool(records["must_play"].all())])
    games = np.empty(_LONGEST_GAME + 1, rules.STATE)
    notes = np.empty((len(games), depth_first.NOTES), np.int32)
    table, no_line = np.empty(table_size(limit), np.int64), np.empty(0, np.int32)
    shares = np.zeros((len(records), rules.ACTIONS.size))
    room = games, notes, table, NO_HISTORY, no_line
    _count_wins(records, *room, nodes, limit, read_seed(seed), shares)
    return shares


class Player(Agent):
    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES}
    slow = True

    def __init__(self, game: Game, options: Options, seed: int, nodes: int = 200_000) -> None:
        super().__init__(game, options, seed)
        self.nodes = nodes
        self._heuristic = Heuristic(game, options, seed)

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        masks = step.action_mask[rows]
        if (open_choices := masks.sum(axis=1) > 1).any():
            records = batch.snapshot()._states[rows[open_choices]]
            shares = win_shares(records, self.nodes, self.seed)
            masks[open_choices] &= shares == shares.max(axis=1, keepdims=True)
        return self._heuristic.decide(step.observation[rows], masks)
