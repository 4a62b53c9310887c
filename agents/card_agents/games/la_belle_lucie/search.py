"""Brings the most cards home that each cycle allows, and never looks past a redeal."""

from card_agents.games.la_belle_lucie import tactics
from card_agents.search.exact.depth_first import DepthFirst
from card_agents.search.value_search import ValueSearch
from card_envs.games.la_belle_lucie.rules import LaBelleLucie


class Player(ValueSearch):
    default_nodes = 5_000_000
    method = DepthFirst(tactics)

    def hides_nothing(self, game: LaBelleLucie) -> bool:
        return bool(game.cycle == game.cycles)
