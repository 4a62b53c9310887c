"""What the agents know of FreeCell."""

from card_agents.games.freecell import card_graph, features
from card_agents.games.freecell.heuristic_agent import FreeCellHeuristic
from card_agents.games.freecell.search_agent import FreeCellSearch
from card_agents.games.support import GameSupport, networks_beside
from card_agents.networks.move_features import MoveFeatures

SUPPORT = GameSupport(
    agents={"heuristic": FreeCellHeuristic},
    networks=networks_beside(__file__),
    solver=FreeCellSearch.method,
    value_search=FreeCellSearch,
    card_graph=card_graph.GRAPH,
    td_settings={"games": 4, "learning_rate": 3e-3, "max_steps": 200},
    move_features=MoveFeatures(features.WIDTH, features.survey, features.describe),
)
