"""What the agents know of Golf."""

from card_agents.games.golf import card_graph, inputs
from card_agents.games.golf.heuristic_agent import GolfHeuristic
from card_agents.games.golf.rules_text import rules_text
from card_agents.games.golf.search_agent import GolfSearch
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={"heuristic": GolfHeuristic},
    value_search=GolfSearch,
    card_graph=card_graph.GRAPH,
    inputs=inputs.INPUTS.for_features,
    board_piles={"foundations": "waste"},
    rules_text=rules_text,
)
