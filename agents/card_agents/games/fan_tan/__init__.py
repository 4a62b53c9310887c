"""What the agents know of Fan Tan."""

from card_agents.games.fan_tan.heuristic_agent import FanTanHeuristic
from card_agents.games.fan_tan.rules_text import rules_text
from card_agents.games.fan_tan.search_agent import FanTanSearch
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={"heuristic": FanTanHeuristic, "search": FanTanSearch},
    rules_text=rules_text,
)
