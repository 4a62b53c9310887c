"""Agents that make a plan of several actions and then follow it."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_agents.agent import Agent
from card_agents.anywhere import RandomPlayer
from card_agents.search.exact.solver import Solver
from card_agents.turn import Turn, rows_of
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch_copy
from card_envs.compiled.records import taken
from card_envs.engine.sim import fingerprint_of_bytes, sim_for
from card_envs.games import Game
from card_envs.options import Options

Plan = list[int]
_GIVEN_UP = -1


class Decision(NamedTuple):
    """One row of a turn."""

    options: Options
    records: Array  # An array of the one record.
    history: Array
    observation: Array
    mask: Array


def winning_plan(solver: Solver, decision: Decision) -> Plan:
    """The solver's winning line, or no actions if it finds none."""
    line = solver.solve(decision.records[0], decision.history)
    actions: Plan = line.actions.tolist() if line.verdict == "won" else []
    return actions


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

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"game": self.game, "options": self.options, "seed": self.seed, "name": self.name}
        state |= {name: getattr(self, name) for name in self.settings}
        return object.__new__, (type(self),), state | {"random": self.random}

    @abstractmethod
    def plan(self, decision: Decision) -> Plan:
        """The legal actions to play from here, or none to leave the game to `fallback`."""

    @functools.cached_property
    def fallback(self) -> Agent:
        return RandomPlayer(self.game, self.options, self.seed)

    @functools.cached_property
    def _plans(self) -> dict[int, dict[int, int]]:
        """For each slot, the action for each position of its plan."""
        return {}

    def play(self, turn: Turn) -> Array:
        decisions, slots = decisions_of(turn), turn.slots.tolist()
        actions = np.array([*map(self._next_action, slots, decisions)], np.int64)
        if (given_up := np.flatnonzero(actions == _GIVEN_UP)).size:
            actions[given_up] = self.fallback.play(rows_of(turn, given_up))
            for row in given_up:  # A lost game stays lost, until the move shows a new card.
                positions = self._positions(decisions[row], [actions[row]])
                self._plans[slots[row]] = dict.fromkeys(positions, _GIVEN_UP)
        return actions

    def _next_action(self, slot: int, decision: Decision) -> int:
        action = self._plans.get(slot, {}).get(self._positions(decision, [])[0])
        if action is not None and (action == _GIVEN_UP or decision.mask[action]):
            return action
        plan = self.plan(decision)
        self._plans[slot] = dict(zip(self._positions(decision, plan[:-1]), plan, strict=False))
        return plan[0] if plan else _GIVEN_UP

    def _positions(self, decision: Decision, actions: Plan) -> list[int]:
        """The fingerprints of this position and of those that the actions lead through."""
        positions = np.empty(len(actions) + 1, np.int64)
        _tracing_loop(self.game)(decision.records, np.array(actions, np.int64), positions)
        return list(positions.tolist())


def decisions_of(turn: Turn) -> list[Decision]:
    known = turn.snapshot
    records, histories = known.records, known.histories
    return [
        Decision(known.options, taken(records, slice(row, row + 1)), histories[row], *seen)
        for row, seen in enumerate(zip(turn.observations, turn.masks, strict=True))
    ]
