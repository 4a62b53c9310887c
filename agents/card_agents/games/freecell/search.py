"""FreeCell hides nothing, so the solver's line is the only candidate."""

from card_agents.games.freecell import heuristic, tactics
from card_agents.search.exact.best_first import BestFirst
from card_agents.search.planner import Decision, Plan
from card_agents.search.search import SolvingSearch


class Player(SolvingSearch):
    default_nodes = 5_000_000
    heuristic_class = heuristic.Player
    method = BestFirst(tactics)

    def candidates(self, decision: Decision) -> list[Plan]:
        return self.solved(decision)
