"""Playing by the value network, one macro move ahead."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from card_agents.networks.value.model import Model, Ratings, best_of
from card_agents.networks.value.network import Network
from card_agents.turn import Turn
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch, scratch_copy
from card_envs.engine.actions import read_mask
from card_envs.engine.sim import fingerprint_of_bytes, sim_for
from card_envs.games.shared.macro_moves import action_of, length_of, rest_of

_MOVE, _POSITION = range(2)  # What is left of a slot's macro move, and where it goes on.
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
            move = own[_MOVE]
            if own[_POSITION] != fingerprint_of_bytes(game, size) or not mask[action_of(move, 0)]:
                read_mask(mask, legal)
                rated = model.rate(game, legal, network, ratings, legal[:0])
                move = (
                    ratings.moves[best_of(ratings, rated)]
                    if rated
                    else model.last_resort(game, legal)
                )
            actions[row], own[_POSITION] = action_of(move, 0), 0
            if length_of(move) > 1:
                after = scratch_copy(game)
                sim.play(after, actions[row])
                own[_MOVE], own[_POSITION] = rest_of(move), fingerprint_of_bytes(after, size)

    return choose


class Greedy:
    """Takes the macro move whose afterstate is worth most, and plays it to its end."""

    def __init__(self, model: Model, network: Network) -> None:
        self._loop = _loop_for(sim_for(model.game), model.rules, model.game.rules.STATE.itemsize)
        self._network, self._ratings = network, model.new_ratings(network)
        self._under_way = np.zeros((0, 2), np.int64)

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
