"""Ranking agents by their games against each other."""

from card_agents.multiagent.ranking.measure import rank
from card_agents.multiagent.ranking.result import Ranking

__all__ = ["Ranking", "rank"]
