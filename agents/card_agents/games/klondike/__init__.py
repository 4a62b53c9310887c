"""What the agents know of Klondike."""

from card_agents.games.klondike import card_graph, inputs
from card_agents.games.klondike.heuristic_agent import KlondikeHeuristic
from card_agents.games.klondike.rules_text import rules_text
from card_agents.games.klondike.search_agent import KlondikeSearch
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={"heuristic": KlondikeHeuristic},
    # Endless passes, and a single one through single cards, each call for play of their own.
    kind_of_rules=lambda options: (options.passes is None, options.passes == options.draw == 1),
    value_search=KlondikeSearch,
    card_graph=card_graph.GRAPH,
    inputs=inputs.INPUTS.for_features,
    rules_text=rules_text,
)
