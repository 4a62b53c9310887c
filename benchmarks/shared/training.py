"""What the benchmarks of learning share: short runs, their results and their curves."""

from typing import Any

import numpy as np

import card_agents
from card_agents.learning import Config, load_config, train
from card_agents.runs.run import Run
from card_agents.stats.figures import with_interval
from shared.manual import Bench

RESULT_COLUMNS = "games", "won", "mean return"
_POINTS = 24  # Of a curve.
_TINY_PPO = {"num_envs": 16, "n_steps": 64, "batch_size": 1024}


def config_for(bench: Bench, game: str, **changes: Any) -> Config:
    """A game's own config. In a tiny run it has short rollouts, and few games at the end."""
    config = load_config(game, **changes)
    if bench.tiny and config.method == "ppo":
        config = config.replace(ppo=_TINY_PPO)
    return config.replace(eval_games=bench.size(config.eval_games, tiny=80))


def trained(bench: Bench, name: str, config: Config) -> Run:
    return train(config, bench.folder / name, resume=True, progress=True)


def result_of(run: Run, agent: str | None = None) -> dict[str, Any]:
    """The figures of the run's own agent, or of another agent on the same games."""
    config, options = run.config, run.config.options.as_dict()
    games = config.game.name, config.eval_games
    return card_agents.evaluate(agent or run.folder, *games, **options).summary()


def result_cells(result: dict[str, Any]) -> list[str]:
    won = with_interval(result, "win_rate", ".1%")
    return [f"{result['games']:,}", won, with_interval(result, "mean_return", ".3f")]


def smoothed(run: Run, across: str, unit: float, column: str) -> tuple[list[float], list[float]]:
    """The ends of some stretches of the run, and a column's mean over the games of each."""
    ended = [row for row in run.curve() if row["games"]]
    rows = np.array([(row[across] / unit, row[column], row["games"]) for row in ended])
    stretches = np.array_split(rows, min(_POINTS, len(rows)))
    means = [float(np.average(each[:, 1], weights=each[:, 2])) for each in stretches]
    return [each[-1, 0] for each in stretches], means
