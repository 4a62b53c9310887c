"""What the agents know of La Belle Lucie."""

from card_agents.games.la_belle_lucie import card_graph, inputs
from card_agents.games.la_belle_lucie.heuristic_agent import LaBelleLucieHeuristic
from card_agents.games.la_belle_lucie.rules_text import rules_text
from card_agents.games.la_belle_lucie.search_agent import LaBelleLucieSearch
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={"heuristic": LaBelleLucieHeuristic},
    value_search=LaBelleLucieSearch,
    card_graph=card_graph.GRAPH,
    inputs=inputs.INPUTS.for_features,
    rules_text=rules_text,
)
