"""What the agents know of Go Fish."""

from card_agents.games.go_fish import heuristic, search
from card_agents.games.knowledge import Knowledge, networks_beside

KNOWLEDGE = Knowledge(
    agents={"heuristic": heuristic.Player, "search": search.Player},
    networks=networks_beside(__file__),
)
