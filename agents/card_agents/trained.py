"""Trained networks as agents: those in a run's folder, and those that ship as `learned`."""

import functools
import pkgutil
from pathlib import Path
from typing import Any

from card_agents.agent.base import Agent, warn_if_unfit
from card_agents.agent.option_checks import check_same_spaces, differences, warn_of_other_rules
from card_agents.games import support_for
from card_agents.networks.fast_policy.agent import FastPolicy, FastPolicyAgent
from card_agents.networks.value.agent import ValueAgent
from card_agents.networks.value.value_function import ValueFunction
from card_agents.runs.checkpoint import Checkpoint, read_checkpoint
from card_agents.runs.config import Config
from card_agents.runs.run import find_checkpoint
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Options


def load_run(folder: Path, game: Game, options: dict[str, Any], seed: int) -> Agent:
    """A run, or `FOLDER@STEPS`. It plays with the run's own options, except for those given."""
    run, path = find_checkpoint(folder)
    if run.config.game != game:
        raise InputError(f"{folder} was trained for {run.config.game.name}, not for {game.name}")
    settled = game.options(**run.config.options.as_dict() | options)
    check_same_spaces(str(folder), game, run.config.options, settled)
    agent = _agent_of(read_checkpoint(path), run.config, settled, seed)
    agent.name, agent.trained_with = str(folder), run.config.options
    warn_if_unfit(agent, settled)
    return agent


def load_learned(game: Game, options: Options, seed: int) -> Agent:
    checkpoint, config = nearest_shipped(game, options)
    check_same_spaces("learned", game, config.options, options)
    # The shipped networks stand for a game's usual rules, whatever options helped to train them.
    usual = set(options.kinds()) - set(differences(options, game.options()))
    kind_of_rules = support_for(game).kind_of_rules
    if kind_of_rules(config.options) != kind_of_rules(options):
        usual.clear()
    warn_of_other_rules("learned was trained with", config.options, options, {"reward", *usual})
    return _agent_of(checkpoint, config, options, seed)


def nearest_shipped(game: Game, options: Options) -> tuple[Checkpoint, Config]:
    """The shipped network whose training options are most like these."""
    support = support_for(game)

    def distance(network: tuple[Checkpoint, Config]) -> tuple[bool, bool, int]:
        own = network[1].options
        is_other_kind = support.kind_of_rules(own) != support.kind_of_rules(options)
        return own.players != options.players, is_other_kind, len(differences(own, options))

    return min(map(_read_shipped, support.networks), key=distance)


def value_agent(checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> ValueAgent:
    value_function = ValueFunction.of(checkpoint, config, support_for(config.game).card_graph)
    return ValueAgent(config.game, options, seed, value_function)


def fast_policy_agent(checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> Agent:
    kind = FastPolicyAgent if config.tables["fast_ppo"].memory else FastPolicy
    return kind(checkpoint, config, options, seed, support_for(config.game).inputs)


def _agent_of(checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> Agent:
    agent: Agent = pkgutil.resolve_name(config.method_row.player)(checkpoint, config, options, seed)
    return agent


@functools.cache
def _read_shipped(path: Path) -> tuple[Checkpoint, Config]:
    checkpoint = read_checkpoint(path)
    return checkpoint, Config.of(checkpoint.metadata["config"])
