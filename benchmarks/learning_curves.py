"""MaskablePPO on every game with both policies, and several seeds on Golf: a table and a plot.

python benchmarks/learning_curves.py --out runs/ppo --plot docs/pictures/learning-curves.svg

It takes about a quarter of an hour of one core. Started again, it goes on where it stopped.
"""

from pathlib import Path
from typing import Any

import click
import numpy as np
from matplotlib.figure import Figure
from plotting import save

import card_agents
from card_agents.learning import load_config, train
from card_agents.learning.run import Run
from card_agents.stats.intervals import interquartile_mean
from card_envs.games import GAMES

POLICIES = {"mlp": "MlpPolicy", "cards": "CardPolicy"}
SEEDED_GAME, SEEDS = "golf", range(5)
POINTS = 24


def trained(out: Path, game: str, policy: str, steps: int, seed: int = 0) -> Run:
    config = load_config(game, steps=steps, seed=seed, network={"policy": policy})
    return train(config, out / f"{game}-{policy}-{seed}", resume=True, progress=True)


def measured(run: Run, agent: str | Path) -> dict[str, Any]:
    config = run.config
    options = config.options.as_dict()
    return card_agents.evaluate(agent, config.game.name, config.eval_games, **options).summary()


def table_row(run: Run, name: str, agent: str | Path) -> str:
    result = measured(run, agent)
    won = "{:.1%} ({:.1%} to {:.1%})".format(result["win_rate"], *result["win_rate_interval"])
    returns = result["mean_return"], *result["mean_return_interval"]
    cells = run.config.game.title, name, f"{result['games']:,}", won
    return f"| {' | '.join(cells)} | " + "{:.3f} ({:.3f} to {:.3f}) |".format(*returns)


def smoothed(run: Run, across: str, unit: float, column: str) -> tuple[list[float], list[float]]:
    """The ends of some stretches of the run, and a column's mean over the games of each."""
    ended = [row for row in run.curve() if row["games"]]
    rows = np.array([(row[across] / unit, row[column], row["games"]) for row in ended])
    stretches = np.array_split(rows, min(POINTS, len(rows)))
    means = [float(np.average(each[:, 1], weights=each[:, 2])) for each in stretches]
    return [each[-1, 0] for each in stretches], means


def plot(runs: dict[tuple[str, str], list[Run]], path: Path) -> None:
    """Solitaires only: in self-play the opponents improve too, so the return stays near 0."""
    games = [game for game in GAMES.values() if game.solitaire]
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    for axes, game in zip(figure.subplots(1, len(games)), games, strict=True):
        for colour, (policy, label) in zip(("C1", "C0"), POLICIES.items(), strict=True):
            for run in runs[game.name, policy]:
                curve = smoothed(run, "steps", 1e6, "mean_return")
                axes.plot(*curve, colour, label="" if run.config.seed else label, lw=1.2)
        axes.set(title=game.title, xlabel="million steps")
    figure.axes[0].set_ylabel("share of cards home")
    figure.axes[0].legend(frameon=False)
    save(figure, path)


@click.command()
@click.option("--out", type=Path, default="runs/ppo", show_default=True)
@click.option("--steps", default=1_000_000, show_default=True)
@click.option("--plot", "picture", type=Path, help="[default: learning-curves.svg in --out]")
def main(out: Path, steps: int, picture: Path | None) -> None:
    runs = {(g, policy): [trained(out, g, policy, steps)] for g in GAMES for policy in POLICIES}
    runs[SEEDED_GAME, "cards"] = [trained(out, SEEDED_GAME, "cards", steps, s) for s in SEEDS]
    plot(runs, picture or out / "learning-curves.svg")

    print("| game | agent | games | won | mean return |\n| --- | --- | --- | --- | --- |")
    for game in GAMES:
        print(table_row(runs[game, "mlp"][0], "`random`", "random"))
        for policy, label in POLICIES.items():
            run = runs[game, policy][0]
            print(table_row(run, f"`{label}`", run.folder))
    rates = np.array([measured(run, run.folder)["win_rate"] for run in runs[SEEDED_GAME, "cards"]])
    middle, (low, high) = interquartile_mean(rates)
    print(f"\n{SEEDED_GAME} by seed: {', '.join(f'{rate:.2%}' for rate in rates)}")
    print(f"interquartile mean {middle:.2%} ({low:.2%} to {high:.2%})")


if __name__ == "__main__":
    main()
