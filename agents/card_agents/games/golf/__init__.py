"""What the agents know of Golf."""

from card_agents.games.golf import card_graph, features
from card_agents.games.golf.heuristic_agent import GolfHeuristic
from card_agents.games.golf.search_agent import GolfSearch
from card_agents.games.support import GameSupport, networks_beside
from card_agents.networks.move_features import MoveFeatures

SUPPORT = GameSupport(
    agents={"heuristic": GolfHeuristic},
    networks=networks_beside(__file__),
    solver=GolfSearch.method,
    value_search=GolfSearch,
    card_graph=card_graph.GRAPH,
    td_settings={"gamma": 1.0, "learning_rate": 3e-3},
    move_features=MoveFeatures(features.WIDTH, features.survey, features.describe),
    board_piles={"foundations": "waste"},
)
