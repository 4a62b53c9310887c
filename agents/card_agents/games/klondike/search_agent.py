"""Klondike by the value network, and by the solver once nothing is hidden."""

from card_agents.games.klondike import tactics
from card_agents.games.shared.stratified import StratifiedSearch
from card_agents.search.exact.depth_first import depth_first
from card_envs.games.klondike import view


class KlondikeSearch(StratifiedSearch):
    default_nodes = 30_000
    method = depth_first(tactics)
    view = view
    solver_nodes_a_node = 10
