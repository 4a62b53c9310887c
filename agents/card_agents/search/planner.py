"""Agents that make a plan of several actions and then follow it."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.turn import Turn, subset, unguarded
from card_agents.agent.wrappers import RandomAgent
from card_agents.search.exact.solver import Solver
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch_copy
from card_envs.engine.sim import fingerprint_of_bytes, sim_for
from card_envs.games import Game

Plan = list[int]
_GIVEN_UP = -1


class Decision(NamedTuple):
    """One row of a turn."""

    records: Array  # An array of the one record.
    history: Array
    observation: Array
    mask: Array


def winning_plan(solver: Solver, decision: Decision) -> Plan:
    """The solver's winning line, or no actions if it finds none."""
    line = solver.solve(decision.records[0], decision.history)
    actions: Plan = line.actions.tolist() if line.verdict == "won" else []
    return actions


@kernel
def _fingerprints(games: Array, size: int, positions: Array) -> None:
    for index in range(len(games)):
        positions[index] = fingerprint_of_bytes(games[index], size)


@functools.cache
def _tracing_loop(definition: Game) -> Callable[..., None]:
    sim, size = sim_for(definition), definition.rules.STATE.itemsize

    @kernel
    def trace(games: Array, actions: Array, positions: Array) -> None:
        game = scratch_copy(games[0])
        positions[0] = fingerprint_of_bytes(game, size)
        for place in range(len(actions)):
            sim.play(game, actions[place])
            positions[place + 1] = fingerprint_of_bytes(game, size)

    return trace


class Planner(Agent, ABC):
    """Follows a plan, and makes another in any position that is not on it."""

    slow = True
    has_memory = False  # A plan can always be made again.

    def reseed(self, seed: int) -> None:
        """It then plays as a new agent with this seed would."""
        super().reseed(seed)
        for made_under_the_old_seed in ("_plans", "fallback"):
            vars(self).pop(made_under_the_old_seed, None)

    @abstractmethod
    def plan(self, decision: Decision) -> Plan:
        """The legal actions to play from here, or none to leave the game to `fallback`."""

    @functools.cached_property
    def fallback(self) -> Agent:
        return RandomAgent(self.game, self.options, self.seed)

    @functools.cached_property
    def _plans(self) -> dict[int, dict[int, int]]:
        """For each slot, the action for each position of its plan."""
        return {}

    def play(self, turn: Turn) -> Array:
        # A plan has an end, so it may pass through a position that the loop guard has seen.
        guarded, turn = turn, unguarded(turn)
        records, slots = turn.snapshot.records, turn.slots.tolist()
        positions, actions = np.empty((2, len(slots)), np.int64)
        _fingerprints(records, records.itemsize, positions)
        for row, position in enumerate(positions.tolist()):
            action = self._plans.get(slots[row], {}).get(position)
            if action is None or (action != _GIVEN_UP and not turn.masks[row, action]):
                plan = self.plan(decision_of(turn, row))
                along = self._positions(records[row : row + 1], plan[:-1])
                self._plans[slots[row]] = dict(zip(along, plan, strict=False))
                action = plan[0] if plan else _GIVEN_UP
            actions[row] = action

        if (given_up := np.flatnonzero(actions == _GIVEN_UP)).size:
            actions[given_up] = self.fallback.play(subset(guarded, given_up))
            for row in given_up.tolist():  # A lost game stays lost, until a move shows a new card.
                along = self._positions(records[row : row + 1], [actions[row]])
                self._plans[slots[row]] = dict.fromkeys(along, _GIVEN_UP)
        return np.asarray(actions)

    def _positions(self, records: Array, actions: Plan) -> list[int]:
        """The fingerprints of this position and of those that the actions lead through."""
        positions = np.empty(len(actions) + 1, np.int64)
        _tracing_loop(self.game)(records, np.array(actions, np.int64), positions)
        return list(positions.tolist())


def decision_of(turn: Turn, row: int) -> Decision:
    return Decision(*turn.snapshot.copy_of_one(row), turn.observations[row], turn.masks[row])
