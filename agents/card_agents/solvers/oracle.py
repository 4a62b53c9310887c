"""The ceiling in a solitaire: the one agent that is handed the true cards and later shuffles."""

import functools
from typing import ClassVar

from card_agents.agent.base import Agent
from card_agents.agent.wrappers import RandomAgent
from card_agents.games import solver_for, support_for
from card_agents.search.exact.best_ending import BestEnding
from card_agents.search.exact.solver import DEFAULT_MEMORY, MEMORY, NODES
from card_agents.search.planner import Decision, Plan, Planner, winning_plan
from card_envs.games import Game
from card_envs.options import Kind, Options


class Oracle(Planner):
    """Follows a solver's winning line. Without one it brings home the most cards it can."""

    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES, "memory": MEMORY}
    _sees_true_cards = True

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int,
        nodes: int = 5_000_000,
        memory: int = DEFAULT_MEMORY,
    ) -> None:
        super().__init__(game, options, seed)
        self._solver = solver_for(game, nodes, memory)

    def plan(self, decision: Decision) -> Plan:
        plan, game = winning_plan(self._solver, decision), decision.records[0]
        is_too_long = 0 < game.max_steps < game.steps + len(plan)
        return [] if is_too_long else plan

    @functools.cached_property
    def fallback(self) -> Agent:
        heuristic = support_for(self.game).agents.get("heuristic", RandomAgent)
        return BestEnding(self.game, self.options, self.seed, self._solver, heuristic)
