"""What `search` wins under the rules of the public record, against its time per game.

It takes about a quarter of an hour of one core.
"""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from ladder import Figures, measured, table_of
from record import GAME, RECORD, RECORD_MARGIN
from shared.manual import Bench, benchmark
from shared.plotting import save

GAMES = {
    "heuristic": 100_000,
    "learned": 100_000,
    "search,nodes=1000": 1000,
    "search": 1000,
    "search,nodes=100000": 500,
}
PLOTTED = {
    "learned": "learned",
    "search,nodes=1000": "small",
    "search": "default",
    "search,nodes=100000": "large",
}


def plot(results: dict[str, Figures], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhspan(RECORD - RECORD_MARGIN, RECORD + RECORD_MARGIN, color="0.88")
    axes.axhline(RECORD, color="grey", ls="--", label="the public record, with its interval")
    for agent, label in PLOTTED.items():
        figures = results[agent]
        point = 1000 * figures["seconds_a_game"], figures["win_rate"]
        errors = [[abs(end - figures["win_rate"])] for end in figures["win_rate_interval"]]
        axes.errorbar(*point, errors, fmt="o", color="C0", capsize=3)
        axes.annotate(label, point, xytext=(-7, 4), textcoords="offset points", ha="right")
    axes.set(xscale="log", xlabel="milliseconds of one core per game", ylabel="games won")
    axes.set_xlim(left=axes.get_xlim()[0] / 3)  # Room for the first label.
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False, loc="upper left")
    save(figure, path)


def budgets(bench: Bench) -> str:
    results = {agent: measured(bench, agent, GAME, games, None) for agent, games in GAMES.items()}
    plot(results, bench.picture("search-budgets.svg"))
    return table_of(GAME, results.values())


BLOCKS = {"budgets": budgets}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
