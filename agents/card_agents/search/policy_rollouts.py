"""Rollouts in which a trained policy plays every seat, in many worlds at once."""

import functools
from collections.abc import Callable

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.turn import Turn
from card_agents.search.leaves import LeafValue
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch
from card_envs.engine.actions import write_mask
from card_envs.engine.inputs import read_reply
from card_envs.engine.sim import LIVE, sim_for, to_act
from card_envs.games import Game

_NO_MOVE = -1


@functools.cache
def _loop_for(definition: Game) -> Callable[..., int]:
    sim = sim_for(definition)

    @kernel
    def advance(games: Array, rows: Array, actions: Array, seen: Array, masks: Array) -> int:
        """Move in these rows. Keep those that go on at the front, and give their number."""
        legal, no_history, live = scratch(), scratch()[:0], 0
        for index in range(len(rows)):
            game = games[rows[index]]
            if actions[index] != _NO_MOVE:
                sim.play(game, actions[index])
                game.steps += 1
            if sim.legal_actions(game, no_history, legal) == LIVE:
                sim.observe(game, to_act(game), seen[live])
                write_mask(legal, masks[live])
                rows[live] = rows[index]
                live += 1
        return live

    return advance


def moves_of(policy: Agent, turn: Turn) -> Array:
    return read_reply(policy.name, policy.play(turn), turn.masks, policy.random)[0]


def roll_out(policy: Agent, ending_value: LeafValue, leaves: Array, seat: int) -> tuple[Array, int]:
    """A `LeafValue`. Each seat plays from its own observation, and its memory starts empty."""
    game, options, games = policy.game, policy.options, leaves.reshape(-1)
    seen = np.zeros((len(games), game.observation_layout(options).size), np.int8)
    masks = np.zeros((len(games), game.action_layout(options).size), np.int8)
    rows, actions, nodes = np.arange(len(games)), np.full(len(games), _NO_MOVE), 0
    is_first = np.ones(len(games) * options.players, bool)
    while live := _loop_for(game)(games, rows, actions, seen, masks):
        rows = rows[:live]
        slots = rows * options.players + games["player"][rows]
        actions = moves_of(policy, Turn(seen[:live], masks[:live], slots, is_first[slots], None))
        is_first[slots], nodes = False, nodes + live
    return ending_value(games.reshape(leaves.shape), seat)[0], nodes
