"""What the agents know of FreeCell."""

from card_agents.games.freecell import card_graph, inputs
from card_agents.games.freecell.heuristic_agent import FreeCellHeuristic
from card_agents.games.freecell.rules_text import rules_text
from card_agents.games.freecell.search_agent import FreeCellSearch
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={"heuristic": FreeCellHeuristic},
    value_search=FreeCellSearch,
    card_graph=card_graph.GRAPH,
    inputs=inputs.INPUTS.for_features,
    rules_text=rules_text,
)
