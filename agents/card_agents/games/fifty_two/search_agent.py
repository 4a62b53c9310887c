"""Fifty-Two by the heuristic's rollouts to the end of the hand, in worlds that fit the bets.

The pot that a hand leaves counts as shared out equally.
"""

import functools

import numpy as np

from card_agents.games.fifty_two.heuristic_agent import FiftyTwoHeuristic
from card_agents.games.fifty_two.ranges import chart_for
from card_agents.games.fifty_two.worlds import RolloutPolicy, draw_worlds, retraced
from card_agents.search.planner import Decision, Plan
from card_agents.search.search import Search, WorldSource
from card_envs.games.fifty_two.state import NAMING


class FiftyTwoSearch(Search):
    heuristic_class = FiftyTwoHeuristic
    takes_a_policy = False  # Its worlds fit the heuristic's bets.

    def candidates(self, decision: Decision) -> list[Plan]:
        plans = super().candidates(decision)
        return plans[:1] if decision.records[0].phase == NAMING else plans

    def world_source(self, decision: Decision, key: int) -> WorldSource:
        """A world is drawn more often the better it fits the other players' moves."""
        observation = np.empty(len(decision.observation), np.int8)
        policy = RolloutPolicy(chart_for(self.options), observation, np.empty(52, np.int8))
        return functools.partial(draw_worlds, retraced(decision.records), policy, key)
