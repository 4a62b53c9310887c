"""Golf by solving many shuffles of the unseen stock after each move."""

from card_agents.games.golf import tactics
from card_agents.games.shared.stratified import StratifiedSearch
from card_agents.search.exact.depth_first import DepthFirst
from card_agents.search.leaves import LeafValue, Solved
from card_agents.search.planner import Decision, Plan, winning_plan
from card_envs.compiled.primitives import count
from card_envs.games.golf import view
from card_envs.options import Options

_LONGEST_GAME = 52
# A shuffle that needs more nodes is left out. Free draws make for far larger searches.
_NODES_A_SHUFFLE, _WITH_FREE_DRAWS = 12_000, 190_000
_METHOD = DepthFirst(tactics)


class GolfSearch(StratifiedSearch):
    default_nodes = 200_000
    view = view
    method = _METHOD

    def solved(self, decision: Decision) -> Plan | None:
        is_open = count(view.hidden(decision.records[0])) < 2
        return (winning_plan(self.solver, decision) or None) if is_open else None

    def leaf_value(self, options: Options) -> LeafValue:
        limit = _NODES_A_SHUFFLE if options.as_dict()["must_play"] else _WITH_FREE_DRAWS
        return Solved(self.game, _METHOD, min(self.nodes, limit), _LONGEST_GAME)
