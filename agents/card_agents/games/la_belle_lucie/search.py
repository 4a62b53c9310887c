"""Brings the most cards home that each cycle allows, and never looks past a redeal."""

from card_agents.games.la_belle_lucie import heuristic, tactics
from card_agents.search.exact.depth_first import DepthFirst
from card_agents.search.exact.solver import scoring_progress
from card_agents.search.planner import Decision, Plan
from card_agents.search.search import SolvingSearch


class Player(SolvingSearch):
    default_nodes = 5_000_000
    heuristic_class = heuristic.Player
    method = DepthFirst(tactics)

    def candidates(self, decision: Decision) -> list[Plan]:
        this_cycle = scoring_progress(self.game, decision.records[0])
        if this_cycle.cycle < this_cycle.cycles:
            this_cycle.cycles, this_cycle.merci = this_cycle.cycle, False
        plan: Plan = self.solver.solve(this_cycle).actions.tolist()
        return [plan or [int(decision.mask.argmax())]]  # No card can go home, so any move will do.
