"""The method td and MaskablePPO on each solitaire, with the same minutes: a table and a plot.

python benchmarks/learning_minutes.py --plot docs/pictures/learning-minutes.svg

It takes about ten minutes of one core. Started again, it goes on where it stopped.
"""

from pathlib import Path

import click
from learning_curves import smoothed, table_row
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from plotting import save

from card_agents.learning import load_config, train
from card_envs.games import GAMES

METHODS = {"td": "td", "ppo": "MaskablePPO"}


@click.command(help=__doc__)
@click.option("--out", type=Path, default="runs/minutes", show_default=True)
@click.option("--minutes", default=1.0, show_default=True)
@click.option("--plot", "picture", type=Path, help="[default: learning-minutes.svg in --out]")
def main(out: Path, minutes: float, picture: Path | None) -> None:
    games = [game for game in GAMES.values() if game.solitaire]
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    click.echo("| game | method | games | won | mean return |\n" + "| --- " * 5 + "|")
    for axes, game in zip(figure.subplots(1, len(games)), games, strict=True):
        for method, label in METHODS.items():
            config = load_config(game.name, method=method, minutes=minutes)
            run = train(config, out / f"{game.name}-{method}", resume=True, progress=True)
            click.echo(table_row(run, f"`{method}`", run.folder))
            axes.plot(*smoothed(run, "seconds", 60, "win_rate"), label=label, lw=1.2)
        axes.set(title=game.title, xlabel="minutes of one core", xlim=0, ylim=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.axes[0].set_ylabel("games won in training")
    figure.axes[-1].legend(frameon=False, loc="lower right")
    save(figure, picture or out / "learning-minutes.svg")


if __name__ == "__main__":
    main()
