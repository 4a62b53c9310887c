"""The agents that a config names as opponents in training."""

import warnings

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.imports import module_in
from card_agents.agent.teams import refuse_team
from card_agents.registry import load
from card_agents.runs.config import Config
from card_agents.runs.settings import SELF, Opponents
from card_envs.errors import InputError


def named_code(config: Config) -> list[str]:
    """The opponents that are given as `module:name`."""
    return [name for name in config.opponents if module_in(name)]


def refuse_stored_code(config: Config) -> None:
    """A run's folder may come from a stranger, so only the user can have a module imported."""
    if config.is_stored and (code := named_code(config)):
        raise InputError(
            f"the run's config names code as an opponent, {code[0]}, and nothing is imported "
            "because a run's folder says so. If you trust it, name the opponents yourself, with "
            f"--opponent or in your own config: {', '.join(config.opponents)}"
        )


def check_opponents(config: Config) -> None:
    """Refuse the opponents that cannot play, and warn of those that know other rules."""
    for name in config.opponents:
        if name != SELF:
            opponent = load(name, config.game.name, **config.options.as_dict())
            refuse_team(opponent, "an opponent in training")


def load_opponents(config: Config, table: Opponents, seed: int) -> list[Agent | None]:
    """An agent for each name, or None for `self`."""
    game, options = config.game.name, config.options.as_dict()
    seeds = np.random.SeedSequence(seed).generate_state(len(table.opponents)).tolist()
    with warnings.catch_warnings(action="ignore"):  # `check_opponents` has given them.
        return [
            None if name == SELF else load(name, game, own_seed, **options)
            for name, own_seed in zip(table.opponents, seeds, strict=True)
        ]
