"""Other libraries' games as bursts for `card_agents.cli.speed`, doing the work that ours do."""

import random

import pettingzoo
import pyspiel

from card_agents.cli.speed import Burst, aec_burst


def open_spiel_burst(name: str) -> Burst:
    """A plain loop that takes the observation and the mask at each move. Chance is no step."""
    game, choice = pyspiel.load_game(name), random.Random(0).choice

    def burst() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                steps += 1
            state.apply_action(choice(state.legal_actions()))
        return steps

    return burst


def leduc_burst() -> Burst:
    return aec_burst(pettingzoo.make("aec", "classic/leduc_holdem-v4"))
