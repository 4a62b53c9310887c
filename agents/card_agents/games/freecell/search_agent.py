"""FreeCell hides nothing, so the solver's line is the plan. Without one, the network plays on."""

from card_agents.games.freecell import tactics
from card_agents.search.exact.best_first import BestFirst
from card_agents.search.planner import Decision, Plan, winning_plan
from card_agents.search.value_search import SolvingSearch


class FreeCellSearch(SolvingSearch):
    default_nodes = 5_000_000
    method = BestFirst(tactics)

    def solved(self, decision: Decision) -> Plan:
        return winning_plan(self.solver, decision)
