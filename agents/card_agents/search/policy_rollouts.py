"""Rollouts in which a trained policy plays every seat, in many worlds at once."""

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.turn import Turn
from card_agents.search.leaves import LeafValue
from card_agents.search.planner import Decision
from card_envs import Batch
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch
from card_envs.compiled.records import taken
from card_envs.engine.actions import write_mask
from card_envs.engine.inputs import read_reply
from card_envs.engine.sim import LIVE, sim_for, to_act
from card_envs.games import Game

_NO_MOVE = -1
_MOST_GAMES = 2**16  # At once, which bounds the memory.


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
    """A `LeafValue`: the policy plays each leaf to its end."""
    games = leaves.reshape(-1)
    nodes = sum(len(rows) for rows, _ in _turns(policy, games))
    return ending_value(games.reshape(leaves.shape), seat)[0], nodes


def games_like(decision: Decision, policy: Agent, nodes: int) -> Array:
    """New games of the policy that have come to look like this decision, in so many moves at most.

    As worlds, they fit the other players' moves. Only a small game is ever played alike twice.
    """
    root, options = decision.records[0], policy.options.as_dict()
    size = min(nodes // int(root.steps) + 1, _MOST_GAMES)
    batch = Batch(policy.game.name, size, seed=int(policy.random.integers(2**63)), **options)
    batch.reset()
    games = batch.snapshot().records
    for rows, turn in itertools.islice(_turns(policy, games), root.steps, None):
        alike = (turn.observations == decision.observation).all(axis=1)
        alike &= (turn.masks == decision.mask).all(axis=1) & (games["player"][rows] == root.player)
        return taken(games, rows[alike])
    return games[:0]


def _turns(policy: Agent, games: Array) -> Iterator[tuple[Array, Turn]]:
    """Play the games on, and give the live rows before each move. All memory starts empty."""
    game, options = policy.game, policy.options
    seen = np.zeros((len(games), game.observation_layout(options).size), np.int8)
    masks = np.zeros((len(games), game.action_layout(options).size), np.int8)
    rows, actions = np.arange(len(games)), np.full(len(games), _NO_MOVE)
    is_first = np.ones(len(games) * options.players, bool)
    while live := _loop_for(game)(games, rows, actions, seen, masks):
        rows = rows[:live]
        slots = rows * options.players + games["player"][rows]
        yield rows, (turn := Turn(seen[:live], masks[:live], slots, is_first[slots], None))
        actions, is_first[slots] = moves_of(policy, turn), False
