"""What `search` wins under the rules of the public record, against its time a game.

python benchmarks/search_budgets.py --plot docs/pictures/search-budgets.svg

It takes about a quarter of an hour of one core, and shares its stored results with ladder.py.
"""

from pathlib import Path
from typing import Any

import click
from ladder import cells, measured
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from plotting import save
from record import RECORD, RECORD_MARGIN

ROW = "klondike-open"
AGENTS = {
    "learned": "learned",
    "search,nodes=1000": "small",
    "search": "default",
    "search,nodes=100000": "large",
}
GAMES = {"search,nodes=1000": 1000, "search,nodes=100000": 500}  # The others' are the ladder's.


def plot(results: dict[str, dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhspan(RECORD - RECORD_MARGIN, RECORD + RECORD_MARGIN, color="0.88")
    axes.axhline(RECORD, color="grey", ls="--", label="the public record, with its interval")
    for agent, figures in results.items():
        point = 1000 * figures["seconds_a_game"], figures["win_rate"]
        errors = [[abs(end - figures["win_rate"])] for end in figures["win_rate_interval"]]
        axes.errorbar(*point, errors, fmt="o", color="C0", capsize=3)
        axes.annotate(AGENTS[agent], point, xytext=(-7, 4), textcoords="offset points", ha="right")
    axes.set(xscale="log", xlabel="milliseconds of one core a game", ylabel="games won")
    axes.set_xlim(left=axes.get_xlim()[0] / 3)  # Room for the first label.
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False, loc="upper left")
    save(figure, path)


@click.command(help=__doc__)
@click.option("--out", type=Path, default="runs/ladder", show_default=True)
@click.option("--plot", "picture", type=Path, help="[default: search-budgets.svg in --out]")
def main(out: Path, picture: Path | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    results = {agent: measured(out, ROW, agent, None, GAMES.get(agent, 0)) for agent in AGENTS}
    for figures in results.values():
        click.echo(f"| {' | '.join(cells(figures))} |")
    plot(results, picture or out / "search-budgets.svg")


if __name__ == "__main__":
    main()
