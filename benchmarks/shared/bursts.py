"""Bursts for `card_agents.cli.speed` that only the benchmarks use."""

import random
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
import pyspiel

from card_agents.cli.speed import Burst, aec_burst
from card_envs import make_batch
from card_envs.games import Game


def vector_burst(game: Game, num_envs: int, **options: Any) -> Burst:
    envs: Any = gymnasium.make_vec(next(iter(game.ids)), num_envs, **options)
    envs.reset(seed=0)
    restarting = 0

    def burst() -> int:
        # A step that only deals the next game is work, but no move.
        nonlocal restarting
        moves = num_envs - restarting
        _, _, terminated, truncated, _ = envs.step(envs.unwrapped.sample_actions())
        restarting = int(np.count_nonzero(terminated | truncated))
        return moves

    return burst


def filling_burst(game: Game, num_envs: int) -> Burst:
    """The limit: no game is played, and a step's arrays are only filled with zeros."""
    arrays = [each for each in make_batch(game.name, num_envs).reset() if each is not None]

    def burst() -> int:
        for array in arrays:
            array.fill(0)
        return num_envs

    return burst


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
