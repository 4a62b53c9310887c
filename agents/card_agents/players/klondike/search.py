"""Klondike by playouts: each line up to the next new card is tried in the same guessed deals.

After each round the worse half of the lines is dropped. Once no card is hidden, the solver plays.
"""

from typing import Any, ClassVar

import numpy as np

from card_agents.players._following import Follower
from card_agents.players._rollouts import sort_best_first
from card_agents.players.klondike._lines import MOST_LINES, Tree, find_lines, new_tree, write_line
from card_agents.players.klondike._playouts import (
    DEEPEST,
    Stack,
    make_play,
    new_stack,
    next_action,
    play_out,
    worth_of,
)
from card_agents.players.klondike._weights import Weights, weights_for
from card_agents.solvers.solver import NODES, Solver
from card_envs.compiled import Array, kernel, routine
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import last
from card_envs.engine.inputs import read_seed
from card_envs.games import Game
from card_envs.games.klondike import rules, view
from card_envs.games.klondike.rules import Klondike
from card_envs.options import Kind, Options

_LONGEST_LINE = 25 * DEEPEST
_SPARE, _CREDIT = 100, 0.2


@kernel
def _forget(records: Array, seed: int) -> None:
    for game in records:
        game.key = scramble(seed)
        view.resample_hidden(game, 0, game.key)


@routine
def _write_actions(game: Klondike, plays: Array, actions: Array) -> int:
    """Make these plays, as `make_play` would, and write their actions."""
    size = 0
    for play in plays:
        home = game.home
        while True:
            actions[size] = action = next_action(game, play)
            rules.play(game, action)
            size += 1
            if action == play or game.home != home:
                break
    return size


@kernel
def _best_line(
    tree: Tree,
    stack: Stack,
    weights: Weights,
    nodes: int,
    mask: Array,
    order: Array,
    plays: Array,
    actions: Array,
) -> int:
    """Write the actions of the best line from the tree's root, and return how many there are."""
    root, trial, lines = tree.games[0], stack.games[0], tree.lines
    stack.tried[:] = 0
    alive = 0
    for line in range(find_lines(tree, stack, weights)):
        write_line(tree, line, plays)
        if mask[next_action(root, plays[0])]:
            order[alive], alive = line, alive + 1
    if not alive:
        return 0

    key = branch(root.key, rules.fingerprint(root))
    rounds, spent = last(alive - 1) + 1 if alive > 1 else 0, 0
    wins = 0
    for done in range(rounds):
        while spent < nodes * (done + 1) // rounds:
            key = branch(key, 0)
            for line in order[:alive]:
                # A line leaves the hidden cards in their order, so one key gives one guess.
                stack.games[0] = tree.games[lines[line].node]
                view.resample_hidden(trial, 0, key)
                make_play(trial, lines[line].play)
                fewest, made = play_out(stack, weights, _SPARE, branch(key, line + 1))
                lines[line].score += worth_of(fewest, _CREDIT)
                spent += made + 4
                wins += fewest == 0
        sort_best_first(order[:alive], lines["score"])
        alive = (alive + 1) // 2
        if not wins:  # The game is all but lost, and more guesses would not save it.
            break
    stack.games[0] = root
    return _write_actions(trial, plays[: write_line(tree, order[0], plays)], actions)


class Player(Follower):
    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES}

    def __init__(self, game: Game, options: Options, seed: int, nodes: int = 550_000) -> None:
        super().__init__(game, options, seed)
        self.nodes, self._solver = nodes, Solver(game, nodes)
        self._room = new_tree(), new_stack()

    def look(self, records: Array) -> None:
        _forget(records, read_seed(self.seed))

    def find_line(self, record: Any, history: Array, mask: Array) -> list[int]:
        if view.hidden(record):
            tree, stack = self._room
            tree.games[0] = record
            order, plays = np.empty(MOST_LINES, np.int64), np.empty(len(tree.nodes) + 1, np.int64)
            actions = np.empty(_LONGEST_LINE, np.int64)
            arguments = weights_for(int(record.passes)), self.nodes, mask, order, plays, actions
            if size := _best_line(tree, stack, *arguments):
                return list(map(int, actions[:size]))
        line = self._solver.solve(record, history)
        return list(map(int, line.actions)) if line.verdict == "won" else []
