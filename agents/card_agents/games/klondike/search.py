"""Klondike by the value network, and by the solver once nothing is hidden."""

from card_agents.games.klondike import tactics
from card_agents.games.shared.stratified import StratifiedSearch
from card_agents.search.exact.depth_first import DepthFirst
from card_envs.games.klondike import view
from card_envs.games.klondike.state import Klondike


class Player(StratifiedSearch):
    default_nodes = 30_000
    method = DepthFirst(tactics)
    view = view

    def hides_nothing(self, game: Klondike) -> bool:
        return not view.hidden(game)
