"""Agents that find a line of play and then follow it."""

import importlib
import weakref
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from card_agents.agent import Agent
from card_agents.solvers.solver import DEFAULT_MEMORY, MEMORY, NODES, Solver
from card_envs import Batch, Step
from card_envs.compiled import Array
from card_envs.engine.loops import loops_for
from card_envs.games import Game
from card_envs.options import Kind, Options

# The action for each position of a line, by the position's hash.
Plan = dict[int, int]
_GIVEN_UP = -1


class Follower(Agent):
    """Follows a line, and looks for another in any position that is not on it.

    Without one it plays as `heuristic` does. It sees hidden cards unless `look` takes them out.
    """

    slow = True

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        super().__init__(game, options, seed)
        heuristic = importlib.import_module(f"card_agents.players.{game.name}.heuristic")
        self._heuristic: Agent = heuristic.Player(game, options, seed)
        self._plans: weakref.WeakKeyDictionary[Batch, dict[int, Plan]] = weakref.WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        settings = (getattr(self, name) for name in self.settings)
        arguments = self.game, self.options, self.seed, *settings
        return type(self), arguments, {"name": self.name}  # A copy meets other batches.

    def look(self, records: Array) -> None:
        """Take out of these copies what the agent may not see."""

    @abstractmethod
    def find_line(self, record: Any, history: Array, mask: Array) -> list[int]:
        """The actions to play from here, or none to give the game up."""

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        plans, snapshot = self._plans.setdefault(batch, {}), batch.snapshot()
        records = snapshot._states
        self.look(records)
        actions = np.empty(len(rows), np.int64)
        for index, row in enumerate(rows.tolist()):
            record, mask = records[row : row + 1], step.action_mask[row]
            action = plans.get(row, {}).get(_hash_of(record))
            if action is None or (action != _GIVEN_UP and not mask[action]):
                line = self.find_line(record[0], snapshot._histories[row], mask)
                plans[row] = dict(zip(self._positions(record, line), line, strict=False))
                action = line[0] if line else _GIVEN_UP
            actions[index] = action

        if (given_up := actions == _GIVEN_UP).any():
            actions[given_up] = self._heuristic.choose(batch, step, rows[given_up])
            for row, action in zip(rows[given_up].tolist(), actions[given_up], strict=True):
                positions = self._positions(records[row : row + 1], [int(action)])
                plans[row] = dict.fromkeys(positions, _GIVEN_UP)
        return actions

    def _positions(self, record: Array, line: list[int]) -> list[int]:
        """The hashes of this position and of those that the line leads through."""
        record = record.copy()
        positions = [_hash_of(record)]
        for action in line:
            loops_for(self.game).replay(record, action)
            positions.append(_hash_of(record))
        return positions


class LinePlayer(Follower):
    """Follows a solver's winning line."""

    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES, "memory": MEMORY}

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int,
        nodes: int = 5_000_000,
        memory: int = DEFAULT_MEMORY,
    ) -> None:
        super().__init__(game, options, seed)
        self.nodes, self.memory, self.solver = nodes, memory, Solver(game, nodes, memory)

    def find_line(self, record: Any, history: Array, mask: Array) -> list[int]:
        line = self.solver.solve(record, history)
        actions: list[int] = line.actions.tolist() if line.verdict == "won" else []
        return actions


def _hash_of(record: Array) -> int:
    record["steps"] = 0  # A masked action takes a step and changes nothing else.
    return hash(record.tobytes())
