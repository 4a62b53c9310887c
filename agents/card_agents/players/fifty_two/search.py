"""Fifty-Two by rollouts to the end of the hand, which the heuristic plays from every seat.

All moves are tried in the same imagined games, and after each round the worse half is dropped.
The pot that a hand leaves counts as shared out equally.
"""

from typing import ClassVar

import numpy as np

from card_agents.agent import Agent
from card_agents.players.fifty_two._odds import chart_for
from card_agents.players.fifty_two._worlds import (
    BENCH_SIZE,
    ROOT,
    TRIAL,
    WORLD,
    Mind,
    imagine,
    retrace,
    usual_move,
)
from card_envs import Batch, Step
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch, scramble
from card_envs.engine.inputs import read_seed
from card_envs.games import Game
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.rules import play, score
from card_envs.games.fifty_two.state import NAMING, OVER
from card_envs.games.fifty_two.view import resample_hidden
from card_envs.options import Kind, Whole


@kernel
def _forget_and_retrace(bench: Array, seed: int, mind: Mind) -> int:
    """Leave the root only what its player knows. Returns the heuristic's move there."""
    root = bench[ROOT]
    root.key = branch(scramble(seed), root.steps)
    resample_hidden(root, int(root.player), branch(root.key, -1))
    retrace(bench)
    return usual_move(root, mind)


@kernel
def _roll_out(bench: Array, actions: Array, nodes: int, mind: Mind, totals: Array) -> None:
    """Add to each action's total its chips in as many imagined games as the nodes allow."""
    root, trial = bench[ROOT], bench[TRIAL]
    while nodes > 0:
        root.key = branch(root.key, 0)
        nodes -= imagine(bench, branch(root.key, 1), mind)
        for action in actions:
            bench[TRIAL] = bench[WORLD]
            play(trial, action)
            nodes -= 1
            while trial.phase != OVER:
                play(trial, usual_move(trial, mind))
                nodes -= 1
            totals[action] += score(trial, root.player) - score(root, root.player)


class Player(Agent):
    settings: ClassVar[dict[str, Kind]] = {"nodes": Whole(1, 10**9)}
    slow = True

    def __init__(self, game: Game, options: Options, seed: int, nodes: int = 20_000) -> None:
        super().__init__(game, options, seed)
        self.nodes = nodes

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        assert isinstance(batch.options, Options)
        observation = np.empty(batch.observation_layout.size, np.int8)
        mind = Mind(chart_for(batch.options), observation, np.empty(52, np.int8))
        games = batch.snapshot()._states
        bench = np.zeros(BENCH_SIZE, games.dtype)
        actions = np.empty(len(rows), np.int64)
        for place, row in enumerate(rows):
            bench[ROOT] = games[row]
            actions[place] = self._best_action(bench, step.action_mask[row], mind)
        return actions

    def _best_action(self, bench: Array, mask: Array, mind: Mind) -> int:
        usual = _forget_and_retrace(bench, read_seed(self.seed), mind)
        if bench[ROOT].phase == NAMING:
            return usual
        # The heuristic's move comes first, and so wins ties.
        actions = np.array(sorted(np.flatnonzero(mask), key=lambda action: action != usual))
        totals, rounds = np.zeros(len(mask)), (len(actions) - 1).bit_length()
        for _ in range(rounds):
            _roll_out(bench, actions, max(self.nodes // rounds, 1), mind, totals)
            best_first = np.argsort(-totals[actions], kind="stable")
            actions = actions[best_first[: (len(actions) + 1) // 2]]
        return int(actions[0])
