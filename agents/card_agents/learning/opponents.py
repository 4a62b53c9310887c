"""The agents that a config names as opponents in training."""

import numpy as np

from card_agents.agent.base import Agent
from card_agents.registry import load
from card_agents.runs.config import Config
from card_agents.runs.settings import SELF, Opponents
from card_envs.compiled import Array


def load_opponents(config: Config, table: Opponents, seed: int) -> tuple[list[Agent | None], Array]:
    """An agent for each name, or None for `self`, and the probability that it gets a seat."""
    game, options = config.game.name, config.options.as_dict()
    seeds = np.random.SeedSequence(seed).generate_state(len(table.opponents)).tolist()
    agents = [
        None if name == SELF else load(name, game, own_seed, **options)
        for name, own_seed in zip(table.opponents, seeds, strict=True)
    ]
    weights = np.array(table.opponent_weights or [1.0] * len(agents))
    return agents, weights / weights.sum()
