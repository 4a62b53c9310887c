"""MaskablePPO on every game with both policies, and several seeds on Golf.

It takes about a quarter of an hour of one core.
"""

import numpy as np
from matplotlib.figure import Figure

from card_agents.files.tables import markdown_table
from card_agents.runs.run import Run
from card_agents.stats.intervals import interquartile_mean
from card_envs.games import GAMES, OUR_GAMES, Game
from shared.cells import estimate
from shared.manual import Bench, benchmark
from shared.plotting import save
from shared.training import RESULT_COLUMNS, config_for, result_cells, result_of, smoothed, trained

POLICIES = {"mlp": "MlpPolicy", "cards": "CardPolicy"}
SEEDED = "golf", "cards"  # The game and the policy that get several seeds.


def runs_of(bench: Bench, game: str, policy: str) -> list[Run]:
    seeds = bench.size(5, tiny=2) if (game, policy) == SEEDED else 1
    about = {"steps": bench.size(1_000_000, tiny=1024), "network": {"policy": policy}}
    return [
        trained(bench, f"{game}-{policy}-{seed}", config_for(bench, game, seed=seed, **about))
        for seed in range(seeds)
    ]


def plot(bench: Bench, games: list[Game]) -> None:
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    for axes, game in zip(np.ravel(figure.subplots(1, len(games))), games, strict=True):
        for colour, (policy, label) in zip(("C1", "C0"), POLICIES.items(), strict=True):
            for run in runs_of(bench, game.name, policy):
                curve = smoothed(run, "steps", 1e6, "mean_return")
                axes.plot(*curve, colour, label="" if run.config.seed else label, lw=1.2)
        axes.set(title=game.title, xlabel="million steps")
    figure.axes[0].set_ylabel("share of cards home")
    figure.axes[0].legend(frameon=False)
    save(figure, bench.picture("learning-curves.svg"))


def policies(bench: Bench) -> str:
    games, rows = bench.size(OUR_GAMES, tiny=(GAMES["golf"], GAMES["go_fish"])), []
    for game in games:
        runs = {label: runs_of(bench, game.name, policy)[0] for policy, label in POLICIES.items()}
        if not game.solitaire:  # In a solitaire, ladder.py measures `random`.
            baseline = result_of(runs["MlpPolicy"], "random")
            rows.append([game.title, "`random`", *result_cells(baseline)])
        for label, run in runs.items():
            rows.append([game.title, f"`{label}`", *result_cells(result_of(run))])
    # In self-play the opponents improve too, so a table game's curve stays near 0.
    plot(bench, [game for game in games if game.solitaire])
    return markdown_table(["game", "agent", *RESULT_COLUMNS], rows)


def seeds(bench: Bench) -> str:
    rates = np.array([result_of(run)["win_rate"] for run in runs_of(bench, *SEEDED)])
    rows = [[f"seed {seed}", f"{rate:.2%}"] for seed, rate in enumerate(rates)]
    rows.append(["interquartile mean", estimate(*interquartile_mean(rates), ".2%")])
    return markdown_table(["`CardPolicy` on Golf", "won"], rows)


BLOCKS = {"policies": policies, "seeds": seeds}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
