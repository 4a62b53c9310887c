"""Training a best response to an agent: `fast_ppo` in some seats, and the agent in the others."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.imports import import_name_of
from card_agents.learning.fast_ppo.trainer import FastPpoTrainer
from card_agents.learning.training import train_with
from card_agents.registry import AgentLike, load, parse_name
from card_agents.runs.config import Config
from card_agents.runs.run import Run
from card_agents.stats.heavy_tails import can_run_away
from card_agents.stats.intervals import Rows
from card_envs.games import Game
from card_envs.options import Options

USUAL_STEPS = 10_000_000
TRAINED = "the trained response"
_MOST_GROWTH = 8
_TUNED = {
    "fifty_two": {
        "more_inputs": True,
        "learning_rate": 0.015,
        "gae_lambda": 0.9,
        "entropy": 0.05,
        "final_entropy": 0.003,
        "barrier": 1.0,
    }
}
_POINTS = 10  # Of a learning curve.
# A config holds only text, so this stands for an agent that has no name to be loaded by.
_NAMELESS = "nameless:agent"


def sized_for(steps: int) -> dict[str, Any]:
    """A short run gets small batches and few tables, so that it still makes many updates."""
    return {
        "batch_size": int(np.clip(steps // 1000, 64, 2048)),
        "num_envs": int(np.clip(steps // 5000, 4, 2048)),
    }


def to_beat_fixed_opponents(game: Game, options: Options) -> dict[str, Any]:
    """Settings of `fast_ppo`. Against such opponents, nothing is gained by mixing moves."""
    settings: dict[str, Any] = {"greedy": True} | _TUNED.get(game.name, {})
    if not can_run_away(options.as_dict()):  # A response often gains by letting the pot grow.
        settings["most_growth"] = _MOST_GROWTH
    return settings


def response_config(
    steps: int,
    agent: AgentLike,
    game: Game,
    options: Options,
    seed: int,
    team: int = 1,
    share_cards: bool = False,
) -> Config:
    is_named = any(parse_name(agent, game))
    settings: dict[str, Any] = {
        "opponents": [agent if is_named else import_name_of(agent) or _NAMELESS],
        "team": team,
        "share_cards": share_cards,
        "memory": game.is_raw(options),
        "checkpoint_steps": int(np.clip(steps // _POINTS, 1, 2**24)),
    }
    settings |= sized_for(steps) | to_beat_fixed_opponents(game, options)
    values = {"game": game.name, "method": "fast_ppo", "options": options.as_dict()}
    return Config.of(values | {"steps": steps, "seed": seed, "fast_ppo": settings})


def train_response(player: Agent, config: Config, folder: Path, progress: bool) -> Run:
    trainer: Callable[[Config], Any] = functools.partial(FastPpoTrainer, opponents=[player])
    return train_with(trainer, config, folder, progress=progress)


def as_response(run: Run, seed: int) -> Agent:
    response = load(run.folder, run.config.game.name, seed)
    response.name = TRAINED
    return response


def learning_curve(run: Run) -> Rows:
    """The mean return of the response's seats together, in each tenth of its training games."""
    rows, team = run.curve(), run.config.tables["fast_ppo"].team
    curve = []
    for places in np.array_split(np.arange(len(rows)), min(_POINTS, len(rows))):
        steps, returns, games = (
            [rows[place][name] for place in places] for name in ("steps", "mean_return", "games")
        )
        mean = team * float(np.average(returns, weights=games))
        curve.append({"steps": int(steps[-1]), "mean_return": mean})
    return curve
