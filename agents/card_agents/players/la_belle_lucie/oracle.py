"""The ceiling in La Belle Lucie: a solver that sees every card and every later shuffle."""

from card_agents.players._following import LinePlayer


class Player(LinePlayer):
    pass
