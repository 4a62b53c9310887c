"""What the agents know of each game. A game's folder is imported when it is first needed."""

import functools
import pkgutil

from card_agents.games.support import GameSupport
from card_agents.search.exact.depth_first import plain_method
from card_agents.search.exact.solver import DEFAULT_MEMORY, DEFAULT_NODES, Solver, require_solitaire
from card_envs.games import Game

_SUPPORT = {
    "klondike": "card_agents.games.klondike:SUPPORT",
    "freecell": "card_agents.games.freecell:SUPPORT",
    "golf": "card_agents.games.golf:SUPPORT",
    "la_belle_lucie": "card_agents.games.la_belle_lucie:SUPPORT",
    "go_fish": "card_agents.games.go_fish:SUPPORT",
    "fifty_two": "card_agents.games.fifty_two:SUPPORT",
    "fan_tan": "card_agents.games.fan_tan:SUPPORT",
}


@functools.cache
def support_for(game: Game) -> GameSupport:
    if game.name not in _SUPPORT:
        return GameSupport()
    known: GameSupport = pkgutil.resolve_name(_SUPPORT[game.name])
    return known


def solver_for(game: Game, nodes: int = DEFAULT_NODES, memory: int = DEFAULT_MEMORY) -> Solver:
    require_solitaire(game)
    return Solver(game, support_for(game).solver or plain_method(game), nodes, memory)
