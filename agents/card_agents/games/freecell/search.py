"""FreeCell hides nothing, so the solver's line is the only candidate."""

from card_agents.games.freecell import tactics
from card_agents.search.exact.best_first import BestFirst
from card_agents.search.value_search import ValueSearch
from card_envs.games.freecell.rules import FreeCell


class Player(ValueSearch):
    default_nodes = 5_000_000
    method = BestFirst(tactics)

    def hides_nothing(self, game: FreeCell) -> bool:
        return True
