"""FreeCell hides nothing, so an honest search is the solver."""

from card_agents.players._following import LinePlayer
from card_envs.compiled import Array


class Player(LinePlayer):
    def look(self, records: Array) -> None:
        records["key"] = 0
