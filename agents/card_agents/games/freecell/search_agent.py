"""FreeCell hides nothing, so the solver's line is the plan. Without one, the network plays on."""

from typing import Any

from card_agents.games.freecell import tactics
from card_agents.search.exact.best_first import best_first
from card_agents.search.planner import Decision, Plan, winning_plan
from card_agents.search.value_search import ValueSearch


class FreeCellSearch(ValueSearch):
    default_nodes = 5_000_000
    method = best_first(tactics)

    def lies_open(self, game: Any) -> bool:
        return True

    def solved(self, decision: Decision) -> Plan:
        return winning_plan(self.solver, decision)
