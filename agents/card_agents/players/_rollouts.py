"""Search at a table: try each move in resampled games, and let rules of thumb finish them.

Every seat of a rollout plays from its own observation, so no move counts on a card that its
player cannot see. Each *rival* of the heuristic's own move is tried in the same resampled games
as that move. After each round the worse half of the rivals is dropped, and the last one is played
only if its lead is more than noise.

A game's search module has `candidates(game)`, the moves to try, and `worth(game, seat)`, which
rates a finished game.
"""

import functools
import math
import sys
from collections.abc import Callable
from types import ModuleType
from typing import ClassVar

import numpy as np

from card_agents.agent import Agent
from card_envs import Batch, Step
from card_envs.cards import without_first
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import LANES, first, last, write_cards
from card_envs.engine.inputs import read_seed
from card_envs.games import Game
from card_envs.games.shared.base import MOST_KINDS, Moves
from card_envs.options import Kind, Options, Whole

_MOST_ACTIONS = 52 * MOST_KINDS
_WORLD, _TRIAL = range(2)
# A rival's lead, in standard errors, at which it is played, and at which all rivals are given up.
_CONVINCING, _HOPELESS = 1.0, -2.0


@rule
def _list_actions(moves: Moves, advised: int, actions: Array) -> int:
    """Write the advised move and then its rivals. Returns how many rivals it has."""
    actions[0], rivals = advised, 0
    for kind in range(len(moves)):
        cards = moves[kind]
        while cards:
            if 52 * kind + first(cards) != advised:
                rivals += 1
                actions[rivals] = 52 * kind + first(cards)
            cards = without_first(cards)
    return rivals


@rule
def _write_mask(moves: Moves, mask: Array) -> bool:
    """Says whether any move is legal."""
    any_move = 0
    for kind in range(len(moves)):
        write_cards(mask, 52 * kind, moves[kind])
        any_move |= moves[kind]
    return any_move != 0


@rule
def sort_best_first(actions: Array, leads: Array) -> None:
    for end in range(1, len(actions)):
        place = end
        while place and leads[actions[place]] > leads[actions[place - 1]]:
            actions[place], actions[place - 1] = actions[place - 1], actions[place]
            place -= 1


@functools.cache
def _loop_for(definition: Game, search: ModuleType, advice: ModuleType) -> Callable[..., int]:
    rules, view = definition.rules, definition.view

    @kernel
    def best_action(
        games: Array,
        advised: int,
        nodes: int,
        seed: int,
        weights: tuple[int, ...],
        blank: Array,
        observation: Array,
        mask: Array,
        actions: Array,
        leads: Array,
        squares: Array,
    ) -> int:
        world, trial = games[_WORLD], games[_TRIAL]
        seat = int(world.player)
        key = branch(scramble(seed), world.steps)
        rivals = _list_actions(search.candidates(world), advised, actions)
        rounds = last(rivals - 1) + 2 if rivals else 0
        leads[:], squares[:] = 0.0, 0.0
        spent, lead, baseline = 0, 0.0, 0.0
        for done in range(rounds):
            while spent < nodes * (done + 1) // rounds:
                key = branch(key, 0)
                world.key = branch(key, 1)
                view.resample_hidden(world, seat, branch(key, 2))
                for action in actions[: rivals + 1]:
                    games[_TRIAL] = world
                    move = action
                    while True:
                        rules.play(trial, move)
                        spent += 1
                        if not _write_mask(rules.legal_moves(trial), mask):
                            break
                        view.observe(trial, int(trial.player), observation)
                        move = advice.best_move(observation, mask, weights, blank[0])
                    worth = search.worth(trial, seat)
                    baseline = worth if action == advised else baseline
                    leads[action] += worth - baseline
                    squares[action] += (worth - baseline) ** 2
            sort_best_first(actions[1 : rivals + 1], leads)
            rivals = (rivals + 1) // 2
            lead = leads[actions[1]] / math.sqrt(squares[actions[1]] + 1e-12)
            if lead < _HOPELESS:
                break
        return int(actions[1] if lead > _CONVINCING else advised)

    return best_action


class RolloutSearch(Agent):
    """Searches by the `candidates` and `worth` of the module that defines the subclass."""

    settings: ClassVar[dict[str, Kind]] = {"nodes": Whole(1, 10**9)}
    slow = True
    advice: ClassVar[ModuleType]  # The heuristic that plays the rollouts.

    def __init__(self, game: Game, options: Options, seed: int, nodes: int = 50_000) -> None:
        super().__init__(game, options, seed)
        self.nodes = nodes
        self._adviser: Agent = self.advice.Player(game, options, seed)

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        best_action = _loop_for(self.game, sys.modules[self.__module__], self.advice)
        arguments = (
            self.nodes,
            read_seed(self.seed),
            self.advice.WEIGHTS,
            self.game.blank(batch.options),
            np.zeros(batch.observation_layout.size + LANES, np.int8),
            np.zeros(_MOST_ACTIONS + LANES, np.int8),
            np.empty(_MOST_ACTIONS, np.int64),
            np.empty(_MOST_ACTIONS),
            np.empty(_MOST_ACTIONS),
        )
        games, actions = batch.snapshot()._states, self._adviser.choose(batch, step, rows)
        for place, row in enumerate(rows):
            actions[place] = best_action(games[[row, row]], actions[place], *arguments)
        return actions
