"""Rollout speed by game, interface, batch size and threads, beside OpenSpiel and PettingZoo.

python benchmarks/rollouts.py --plot docs/pictures/speed.svg
"""

from pathlib import Path
from typing import Any

import click
from matplotlib.figure import Figure
from peers import leduc_burst, open_spiel_burst
from plotting import save

from card_agents.cli import speed
from card_envs import make_batch
from card_envs.games import GAMES, Game

SIZES, USUAL_SIZE, THREADED_SIZES = (1, 16, 128, 1024, 8192), 1024, (8192, 32_768)
Rates = dict[tuple[str, Any], float]


def peer_of(game: Game) -> str:
    return "solitaire" if game.solitaire else "go_fish"


def filling_burst(game: Game) -> speed.Burst:
    """The limit: no game is played, and a step's arrays are only filled with zeros."""
    arrays = [each for each in make_batch(game.name, USUAL_SIZE).reset() if each is not None]

    def burst() -> int:
        for array in arrays:
            array.fill(0)
        return USUAL_SIZE

    return burst


def measure(game: Game, seconds: float) -> Rates:
    """A game and its peers take turns, so that each ratio is from one stretch of time."""
    bursts: dict[tuple[str, Any], speed.Burst] = {("peer", 0): open_spiel_burst(peer_of(game))}
    for size in SIZES:
        bursts["batch", size] = speed.batch_burst(game, size)
        bursts["reused", size] = speed.batch_burst(game, size, copy=False)
    for size in THREADED_SIZES:
        bursts |= {("threads", (size, n)): speed.batch_burst(game, size, n) for n in (1, 2)}
    bursts["fill", 0] = filling_burst(game)
    bursts["single", 0] = speed.single_burst(game)
    if not game.solitaire:
        bursts["leduc", 0] = leduc_burst()
    else:
        bursts["vector", False] = speed.vector_burst(game, USUAL_SIZE)
        if "no_repeat" in game.options_class.kinds():
            bursts["vector", True] = speed.vector_burst(game, USUAL_SIZE, no_repeat=True)
    return speed.steps_a_second(bursts, seconds)


def table_row(game: Game, rates: Rates) -> str:
    def cell(key: tuple[str, Any], against: str = "peer") -> str:
        if key not in rates:
            return ""
        ratio = rates[key] / rates[against, 0]
        return f"{rates[key] / 1e6:.3g} ({ratio:,.{0 if ratio >= 100 else 1}f}×)"

    cells = [
        game.title,
        f"{rates['peer', 0] / 1e6:.3g}",
        cell(("batch", USUAL_SIZE)),
        cell(("vector", False)),
        cell(("vector", True)),
        cell(("single", 0), "peer" if game.solitaire else "leduc"),
        ", ".join(
            f"{rates['threads', (n, 2)] / rates['threads', (n, 1)]:.2f}×" for n in THREADED_SIZES
        ),
        cell(("fill", 0)),
    ]
    return f"| {' | '.join(cells)} |"


def copy_row(game: Game, rates: Rates) -> str:
    shares = [f"{rates['batch', size] / rates['reused', size]:.0%}" for size in SIZES]
    return f"| {game.title} | {' | '.join(shares)} |"


def plot(found: dict[Game, Rates], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, solitaire in zip(figure.subplots(1, 2, sharey=True), (True, False), strict=True):
        games = [game for game in found if game.solitaire == solitaire]
        for game in games:
            axes.loglog(SIZES, [found[game]["batch", n] for n in SIZES], "o-", label=game.title)
        if games:
            peer = sum(found[game]["peer", 0] for game in games) / len(games)
            axes.axhline(peer, color="grey", ls="--", label=f"OpenSpiel {peer_of(games[0])}")
            axes.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.5))
        axes.set(xlabel="games in the batch")
        axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    figure.axes[0].set_ylabel("steps a second, one core")
    save(figure, path)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*GAMES]))
@click.option("--seconds", default=2.0, show_default=True, help="For each figure.")
@click.option("--plot", "picture", type=Path)
def main(names: tuple[str, ...], seconds: float, picture: Path | None) -> None:
    found = {GAMES[name]: measure(GAMES[name], seconds) for name in names or GAMES}
    heading = "`make_batch` | `gym.make_vec` | with `no_repeat` | one environment | two threads"
    click.echo(
        f"| million steps a second | OpenSpiel | {heading} | only filling |\n" + "| --- " * 8 + "|"
    )
    for game, rates in found.items():
        click.echo(table_row(game, rates))
    sizes = " | ".join(f"{size:,}" for size in SIZES)
    click.echo(f"\n| the default's share of the speed of `copy=False` | {sizes} |")
    click.echo("| --- " * (1 + len(SIZES)) + "|")
    for game, rates in found.items():
        click.echo(copy_row(game, rates))
    if picture:
        plot(found, picture)


if __name__ == "__main__":
    main()
