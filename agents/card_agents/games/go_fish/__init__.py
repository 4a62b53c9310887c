"""What the agents know of Go Fish."""

from card_agents.games.go_fish.heuristic_agent import GoFishHeuristic
from card_agents.games.go_fish.inputs import inputs_for
from card_agents.games.go_fish.rules_text import rules_text
from card_agents.games.go_fish.search_agent import GoFishSearch
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={"heuristic": GoFishHeuristic, "search": GoFishSearch},
    inputs=inputs_for,
    rules_text=rules_text,
)
