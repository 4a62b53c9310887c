"""The method td beside MaskablePPO on Klondike, and the cost of its network. All in one run.

python benchmarks/td_speed.py

It takes about seven minutes, and wants two idle cores. Only the row of threads uses the second.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import click
import numpy as np

import card_agents
import card_envs
from card_agents.evaluation.report import with_interval
from card_agents.learning import load_config, train
from card_agents.learning.td.loop import STEPS
from card_agents.learning.td.trainer import Trainer
from card_agents.networks.value.model import Ratings
from card_agents.networks.value.network import Network
from card_agents.networks.value.valuer import Valuer
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch

GAME, GAMES, POSITIONS, REPEATS = "KlondikeNoRepeat-v0", 40_000, 1024, 15
SHORT_RUNS = 3, 4.5, 6, 9, 12, 18, 30  # In seconds.


def trained(method: str, seconds: float) -> dict[str, Any]:
    """Each budget has a run of its own, since the learning rate falls over it."""
    with tempfile.TemporaryDirectory() as folder:
        train(load_config("klondike", method=method, minutes=seconds / 60), folder)
        result = card_agents.evaluate(folder, GAME, GAMES).summary()
    click.echo(
        f"| `{method}` | {seconds:g} | {GAMES:,} | {with_interval(result, 'win_rate', '.2%')} |"
    )
    return result


def compare_methods() -> None:
    click.echo("| method | seconds | games | won |\n| --- | --- | --- | --- |")
    ppo = {seconds: trained("ppo", seconds)["win_rate"] for seconds in (60, 180)}
    reached = next(
        (each for each in SHORT_RUNS if trained("td", each)["win_rate_interval"][0] > ppo[180]),
        None,
    )
    click.echo(f"\nWon after a minute: {trained('td', 60)['win_rate'] / ppo[60]:.2f} times as many")
    share = f"1/{180 / reached:.0f} of it" if reached else "not reached"
    click.echo(f"Time to win more than MaskablePPO does after 180 s: {share}")


def median_seconds(*tasks: Callable[[], float]) -> list[float]:
    """For one unit of each task, which gives the units that it has done. They take turns."""
    times: list[list[float]] = [[] for _ in tasks]
    for _ in range(REPEATS):
        for task, own in zip(tasks, times, strict=True):
            start, units = time.perf_counter(), task()
            own.append((time.perf_counter() - start) / units)
    return [statistics.median(own) for own in times]


def evaluations(valuer: Valuer, games: Array) -> tuple[Callable[[], float], Callable[[], float]]:
    """The network alone, and with the listing, making and describing of each move."""
    sim, model, network = valuer.model.sim, valuer.model.rules, valuer.network

    @kernel
    def rate_all(games: Array, network: Network, ratings: Ratings, firsts: Array) -> int:
        legal, rated = scratch(), 0
        for row in range(len(games)):
            sim.legal_actions(games[row], legal[:0], legal)
            rated += model.rate(games[row], legal, network, ratings, legal[:0])
            for place in range(firsts.shape[1] if row < len(firsts) else 0):
                firsts[row, place] = ratings.descriptions[0, place]
        return rated

    @kernel
    def forward_all(descriptions: Array, network: Network, ratings: Ratings, out: Array) -> int:
        for row in range(len(descriptions)):
            out[row] = model.forward(network, descriptions[row], ratings.activations)
        return len(descriptions)

    ratings, afterstates = (
        valuer.model.new_ratings(network),
        valuer.model.new_descriptions(len(games)),
    )
    rate_all(games, network, ratings, afterstates)
    logits = np.zeros(len(games))
    return (
        lambda: sum(forward_all(afterstates, network, ratings, logits) for _ in range(20)),
        lambda: sum(rate_all(games, network, ratings, afterstates[:0]) for _ in range(10)),
    )


def compare_with_steps() -> None:
    batch = card_envs.make_batch("klondike", POSITIONS, seed=0)
    batch.reset()
    player = card_agents.load("learned", "klondike")
    for _ in range(200):  # With restarts, the games come to stand at all stages.
        batch.step(player.act(batch))
    positions, random = (
        batch.snapshot().records,
        card_envs.make_batch("klondike", POSITIONS, seed=0),
    )
    random.reset()

    def steps() -> float:
        for _ in range(200):
            random.step(random.sample_actions())
        return 200 * POSITIONS

    click.echo("\n| network | width | one evaluation | with its move made and described |")
    click.echo("| --- | --- | --- | --- |")
    for name in ("klondike", "klondike_td"):
        config = load_config(name, method="td")
        valuer = Valuer(config.design, player.valuer.graph, Trainer(config).network)
        step, *costs = median_seconds(steps, *evaluations(valuer, positions))
        cells = [f"{cost / step:.1f} steps ({1e6 * cost:.2f} µs)" for cost in costs]
        click.echo(f"| `{name}` | {config.tables['td'].width} | {' | '.join(cells)} |")


def compare_threads() -> None:
    def rounds_of(trainer: Trainer) -> Callable[[], float]:
        trainer.compile()
        return lambda: sum(trainer.play_round(1.0)[:, STEPS].sum() for _ in range(50))

    click.echo("\n| config | steps a second | with two threads |\n| --- | --- | --- |")
    for name in ("klondike", "klondike_td", "freecell_td", "golf_td"):
        configs = (load_config(name, method="td", threads=threads) for threads in (1, 2))
        alone, shared = median_seconds(*(rounds_of(Trainer(config)) for config in configs))
        click.echo(f"| `{name}` | {1 / alone:,.0f} | {alone / shared:.2f} times |")


PARTS = {"methods": compare_methods, "network": compare_with_steps, "threads": compare_threads}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS]))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main()
