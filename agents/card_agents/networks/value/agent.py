"""Playing by the value network, one macro move ahead."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.turn import Turn
from card_agents.networks.value.model import Model, Ratings, best_of
from card_agents.networks.value.network import Network
from card_agents.networks.value.value_function import ValueFunction
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch, scratch_copy
from card_envs.engine.actions import read_mask
from card_envs.engine.sim import fingerprint_of_bytes
from card_envs.games import Game
from card_envs.games.shared.macro_moves import action_of, length_of, rest_of
from card_envs.options import Options

# What is left of a slot's macro move, its latest position, and that after its next action.
_MOVE, _HERE, _NEXT = range(3)
_ROWS_A_CALL = 4096  # Python hears Ctrl-C only between compiled calls.


@functools.cache
def _loop_for(sim: Any, model: Any, size: int) -> Callable[..., None]:
    @kernel
    def choose(
        games: Array,
        masks: Array,
        slots: Array,
        actions: Array,
        under_way: Array,
        network: Network,
        ratings: Ratings,
    ) -> None:
        legal = scratch()
        for row in range(len(games)):
            game, mask, own = games[row], masks[row], under_way[slots[row]]
            position = fingerprint_of_bytes(game, size)
            if length_of(own[_MOVE]) > 1 and position == own[_NEXT]:
                own[_MOVE], own[_HERE] = rest_of(own[_MOVE]), position
            if position != own[_HERE] or not mask[action_of(own[_MOVE], 0)]:
                read_mask(mask, legal)
                rated = model.rate(game, legal, network, ratings, legal[:0])
                best = ratings.moves[best_of(ratings, rated)]
                own[_MOVE] = best if rated else model.last_resort(game, legal)
                own[_HERE] = position
            actions[row], after = action_of(own[_MOVE], 0), scratch_copy(game)
            sim.play(after, actions[row])
            own[_NEXT] = fingerprint_of_bytes(after, size)

    return choose


class ValueAgent(Agent):
    """Takes the macro move whose afterstate is worth most, and plays it to its end."""

    has_memory = False  # A macro move can always be chosen again.

    def __init__(
        self, game: Game, options: Options, seed: int, value_function: ValueFunction
    ) -> None:
        super().__init__(game, options, seed)
        self.value_function = value_function

    def play(self, turn: Turn) -> Array:
        return self._greedy.actions(turn, self.value_function.as_in_training(turn.snapshot.records))

    def probabilities_in(self, turn: Turn) -> Array:
        return np.eye(turn.masks.shape[1])[self.play(turn)]

    @functools.cached_property
    def _greedy(self) -> "Greedy":
        return Greedy(self.value_function.model, self.value_function.network)


class Greedy:
    """The compiled loop, with the macro moves that are under way in each slot."""

    def __init__(self, model: Model, network: Network) -> None:
        self._loop = _loop_for(model.sim, model.rules, model.game.rules.STATE.itemsize)
        self._network, self._ratings = network, model.new_ratings(network)
        self._under_way = np.zeros((0, _NEXT + 1), np.int64)

    def actions(self, turn: Turn, records: Array) -> Array:
        missing = int(turn.slots.max(initial=-1)) + 1 - len(self._under_way)
        if missing > 0:
            self._under_way = np.pad(self._under_way, ((0, missing), (0, 0)))
        actions, masks = np.empty(len(records), np.int64), np.ascontiguousarray(turn.masks, np.int8)
        for start in range(0, len(records), _ROWS_A_CALL):
            rows = (
                each[start : start + _ROWS_A_CALL] for each in (records, masks, turn.slots, actions)
            )
            self._loop(*rows, self._under_way, self._network, self._ratings)
        return actions
