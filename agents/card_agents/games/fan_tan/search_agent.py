"""Fan Tan by the heuristic's rollouts."""

from card_agents.games.fan_tan.heuristic_agent import FanTanHeuristic
from card_agents.search.planner import Decision, Plan
from card_agents.search.search import Search
from card_envs.cards import holds
from card_envs.games.fan_tan.rules import PASS


class FanTanSearch(Search):
    default_nodes = 50_000
    heuristic_class = FanTanHeuristic
    confidence = 1.0

    def candidates(self, decision: Decision) -> list[Plan]:
        """No false pass while a card of the last one is still held, so that the game moves on."""
        plans, game = super().candidates(decision), decision.records[0]
        cards = [plan for plan in plans if plan != [PASS]]
        passed_on = int(game.passed_on[game.player])
        return cards if any(holds(passed_on, card) for (card,) in cards) else plans
