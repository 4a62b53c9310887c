"""Two players of Fifty-Two who show each other their cards, and never play against each other.

The member with the better hand plays as `equilibrium` does. The other one gives its hand up.

card-envs eval FiftyTwoBluff-v0 --agent colluding_pair:Pair --opponent equilibrium  # in this folder
"""

import numpy as np

import card_agents
from card_agents.bluffing import hand_equity

FOLD, CHECK = 0, 2


def equity(observations: np.ndarray) -> np.ndarray:
    cards = np.nonzero(observations[:, :52])[1].reshape(-1, 5)  # The first 52 values mark the hand.
    return hand_equity(cards).chance


class Pair:
    team_size = 2
    shares_cards = True

    def start(self, setting) -> None:
        options = setting.options.as_dict()
        self.honest = card_agents.load("equilibrium", "fifty_two", setting.seed, **options)

    def play(self, turn) -> np.ndarray:
        actions = self.honest.play(turn)
        is_worse = equity(turn.observations) < equity(turn.partners[:, 0])
        for giving_up in (FOLD, CHECK):
            actions[is_worse & (turn.masks[:, giving_up] == 1)] = giving_up
        return actions
