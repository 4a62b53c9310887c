"""The method td beside MaskablePPO, with budgets in time.

It takes about a quarter of an hour of one core.
"""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from card_agents.files.tables import markdown_table
from card_agents.runs.run import Run
from card_agents.stats.figures import with_interval
from card_envs.games import GAMES, OUR_GAMES
from shared.manual import Bench, benchmark, with_hardware
from shared.plotting import save
from shared.training import RESULT_COLUMNS, config_for, result_cells, result_of, smoothed, trained

METHODS = {"td": "td", "ppo": "MaskablePPO"}
PPO_SECONDS, TD_SECONDS = 180, (3, 4.5, 6, 9, 12, 18, 30)
TINY_SECONDS = 0.06


def run_of(bench: Bench, game: str, method: str, seconds: float, **changes: Any) -> Run:
    """Each budget has a run of its own, since the learning rate falls over the budget."""
    minutes = bench.size(seconds, tiny=TINY_SECONDS) / 60
    config = config_for(bench, game, method=method, minutes=minutes, **changes)
    return trained(bench, f"{game}-{method}-{seconds}", config)


def one_minute(bench: Bench) -> str:
    games = bench.size([game for game in OUR_GAMES if game.solitaire], tiny=[GAMES["golf"]])
    figure, rows = Figure(figsize=(10, 2.9), layout="constrained"), []
    for axes, game in zip(np.ravel(figure.subplots(1, len(games))), games, strict=True):
        for method, label in METHODS.items():
            run = run_of(bench, game.name, method, 60)
            rows.append([game.title, f"`{method}`", *result_cells(result_of(run))])
            axes.plot(*smoothed(run, "seconds", 60, "win_rate"), label=label, lw=1.2)
        axes.set(title=game.title, xlabel="minutes of one core", xlim=0, ylim=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.axes[0].set_ylabel("games won in training")
    figure.axes[-1].legend(frameon=False, loc="lower right")
    save(figure, bench.picture("learning-minutes.svg"))
    return with_hardware(markdown_table(["game", "method", *RESULT_COLUMNS], rows))


def catching_up(bench: Bench) -> str:
    """MaskablePPO's three minutes on Klondike, and the runs of td until one is as good."""

    def measured(method: str, seconds: float) -> dict[str, Any]:
        result = result_of(run_of(bench, "klondike", method, seconds, eval_games=40_000))
        won = with_interval(result, "win_rate", ".2%")
        rows.append([f"`{method}`", f"{seconds:g}", f"{result['games']:,}", won])
        return result

    rows: list[list[str]] = []
    goal = measured("ppo", PPO_SECONDS)["win_rate"]
    for seconds in bench.size(TD_SECONDS, tiny=TD_SECONDS[:1]):
        if measured("td", seconds)["win_rate_interval"][0] > goal:
            break
    return with_hardware(markdown_table(["method", "seconds", "games", "won"], rows))


BLOCKS = {"one-minute": one_minute, "catching-up": catching_up}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
