"""Klondike by the value network, and by the solver once nothing is hidden."""

from card_agents.games.klondike import tactics
from card_agents.games.shared.stratified import StratifiedSearch
from card_agents.search.exact.depth_first import DepthFirst
from card_agents.search.planner import Decision, Plan, winning_plan
from card_envs.games.klondike import view


class KlondikeSearch(StratifiedSearch):
    default_nodes = 30_000
    method = DepthFirst(tactics)
    view = view
    solver_nodes_a_node = 10

    def solved(self, decision: Decision) -> Plan | None:
        return (
            None
            if view.hidden(decision.records[0])
            else winning_plan(self.solver, decision) or None
        )
