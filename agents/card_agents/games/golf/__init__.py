"""What the agents know of Golf."""

from card_agents.games.golf import card_graph, features, heuristic, search
from card_agents.games.knowledge import Knowledge, networks_beside
from card_agents.networks.move_features import MoveFeatures

KNOWLEDGE = Knowledge(
    agents={"heuristic": heuristic.Player},
    networks=networks_beside(__file__),
    solver=search.Player.method,
    value_search=search.Player,
    card_graph=card_graph.GRAPH,
    td_settings={"gamma": 1.0, "learning_rate": 3e-3},
    move_features=MoveFeatures(features.WIDTH, features.survey, features.describe),
    board_piles={"foundations": "waste"},
)
