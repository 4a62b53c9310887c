"""What the agents know of each game. A game's folder is imported when it is first needed."""

import functools
import pkgutil

from card_agents.games.knowledge import Knowledge
from card_agents.search.exact.depth_first import plain_method
from card_agents.search.exact.solver import DEFAULT_MEMORY, DEFAULT_NODES, Solver, require_solitaire
from card_envs.games import Game

_KNOWLEDGE = {
    "klondike": "card_agents.games.klondike:KNOWLEDGE",
    "freecell": "card_agents.games.freecell:KNOWLEDGE",
    "golf": "card_agents.games.golf:KNOWLEDGE",
    "la_belle_lucie": "card_agents.games.la_belle_lucie:KNOWLEDGE",
    "go_fish": "card_agents.games.go_fish:KNOWLEDGE",
    "fifty_two": "card_agents.games.fifty_two:KNOWLEDGE",
    "fan_tan": "card_agents.games.fan_tan:KNOWLEDGE",
}


@functools.cache
def knowledge_of(game: Game) -> Knowledge:
    if game.name not in _KNOWLEDGE:
        return Knowledge()
    known: Knowledge = pkgutil.resolve_name(_KNOWLEDGE[game.name])
    return known


def solver_for(game: Game, nodes: int = DEFAULT_NODES, memory: int = DEFAULT_MEMORY) -> Solver:
    require_solitaire(game)
    return Solver(game, knowledge_of(game).solver or plain_method(game), nodes, memory)
