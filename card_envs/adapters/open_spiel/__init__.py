"""Our games as OpenSpiel's."""

from card_envs.adapters.open_spiel.game import make_game

__all__ = ["make_game"]
