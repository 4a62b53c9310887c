"""Golf by solving many shuffles of the unseen stock after each move."""

import functools

from card_agents.games.golf import tactics
from card_agents.games.shared.stratified import StratifiedSearch
from card_agents.search.exact.depth_first import depth_first
from card_agents.search.leaves import LeafValue, Solved
from card_envs.games.golf import view

_LONGEST_GAME = 52
# A shuffle that needs more nodes is left out. Free draws make for far larger searches.
_NODES_A_SHUFFLE, _WITH_FREE_DRAWS = 12_000, 190_000


class GolfSearch(StratifiedSearch):
    default_nodes = 200_000
    view = view
    method = depth_first(tactics)
    most_hidden = 1

    @functools.cached_property
    def leaf_value(self) -> LeafValue:
        limit = _NODES_A_SHUFFLE if self.options.as_dict()["must_play"] else _WITH_FREE_DRAWS
        return Solved(self.game, self.method, min(self.nodes, limit), _LONGEST_GAME)
