"""Does bluffing arise in self-play, and what changes it? The study of docs/bluffing-study.md.

python benchmarks/bluffing_study.py --plot docs/pictures/bluffing-study.svg

Each result is kept in --out, and is not played again.
"""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np

from card_agents.bluffing import measure_bluffs, plots, self_play
from card_agents.bluffing.summary import with_interval
from card_agents.stats import over_seeds

# Each is FiftyTwoBluff-v0 but for these options.
SETTINGS: dict[str, dict[str, Any]] = {
    "the preset": {},
    "2 players": {"num_players": 2},
    "3 players": {"num_players": 3},
    "6 players": {"num_players": 6},
    "no wild rank": {"wilds": ()},
    "1 wild rank": {"wilds": ("5",)},
    "cap 2": {"match_cap": 2},
    "cap 32": {"match_cap": 32},
    "2 players, 1 hand": {"num_players": 2, "max_hands": 1},
}
CURVES = {"2 players, 1 hand": 0, "the preset": 150_000}  # With the hands of a best response.
SEEDS, TRAINING_HANDS, HANDS = range(3), 1_000_000, 100_000


def studied(out: Path, name: str, seed: int | None) -> dict[str, Any]:
    """The report on one self-play run, or for no seed on `equilibrium`, against its own copies."""
    path, options = out / f"{name.replace(' ', '-').replace(',', '')}-{seed}.json", SETTINGS[name]
    if not path.exists():
        agent: Any = "equilibrium"
        if seed is not None:
            checks = 6 if name in CURVES and seed == 0 else 0
            about = {"checks": checks, "response_hands": CURVES.get(name, 0), "progress": True}
            agent = self_play(TRAINING_HANDS, seed=seed, **about, **options)
        measure_bluffs(agent, hands=HANDS, response_hands=0, **options).write(path)
    found: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return found


def bets(report: dict[str, Any], definition: str = "threshold") -> dict[str, Any]:
    return next(
        r for r in report["bluffs"] if (r["channel"], r["definition"]) == ("bet", definition)
    )


def over(rows: list[dict[str, Any]], name: str) -> str:
    """One run's interval is over deals, and that of several over their seeds."""
    if len(rows) == 1:
        return with_interval(rows[0], name)
    mean, interval = over_seeds(np.array([row[name] for row in rows]))
    low, high = interval or (None, None)
    return with_interval({name: mean, f"{name}_low": low, f"{name}_high": high}, name)


def table_row(label: str, reports: list[dict[str, Any]]) -> str:
    rows, others = [bets(each) for each in reports], [bets(each, "reference") for each in reports]
    rates = over(rows, "attempt_rate"), over(others, "attempt_rate"), over(rows, "success_rate")
    return f"| {' | '.join([label, *rates, over(rows, 'gain_a_game')])} |"


def plot(found: dict[str, list[dict[str, Any]]], path: Path) -> None:
    figure, grid = plots.panels(1, len(CURVES))
    for axes, name in zip(np.ravel(grid), CURVES, strict=True):
        curve = found[name][0]["training"]
        plots.draw_training(axes, curve)
        axes.set_title(f"{name}: {curve[0]['kind']}")
    path.write_text(plots.as_svg(figure), encoding="utf-8")


@click.command(help=__doc__)
@click.option("--out", type=Path, default="runs/bluffing", show_default=True)
@click.option("--plot", "picture", type=Path)
def main(out: Path, picture: Path | None) -> None:
    found = {name: [studied(out, name, seed) for seed in SEEDS] for name in SETTINGS}
    heading = "attempt rate | by the reference | success rate | gain over the control"
    click.echo(f"| setting | {heading} |\n" + "| --- " * 5 + "|")
    for name, reports in found.items():
        click.echo(table_row(name, reports))
    click.echo(table_row("the same, `equilibrium`", [studied(out, "2 players, 1 hand", None)]))
    for name in CURVES:
        last = found[name][0]["training"][-1]
        click.echo(f"{name}: {with_interval(last, 'chips_a_hand')} antes a hand, {last['kind']}")
    if picture:
        plot(found, picture)


if __name__ == "__main__":
    main()
