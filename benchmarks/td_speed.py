"""The cost of the method td's network, and the speed of its training. It wants two idle cores."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import card_agents
import card_envs
from card_agents.files.tables import markdown_table
from card_agents.learning import load_config
from card_agents.learning.td.loop import STEPS
from card_agents.learning.td.trainer import TdTrainer
from card_agents.networks.value.model import Ratings
from card_agents.networks.value.network import Network
from card_agents.networks.value.value_function import ValueFunction
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch
from shared.manual import Bench, benchmark, with_hardware

Task = Callable[[], float]  # It works for a moment, and gives the units that it has done.
KLONDIKE_CONFIGS = "klondike", "klondike_td"


def median_seconds(bench: Bench, *tasks: Task) -> list[float]:
    """For one unit of each task. The tasks take turns."""
    times: list[list[float]] = [[] for _ in tasks]
    for _ in range(bench.size(15, tiny=1)):
        for task, own in zip(tasks, times, strict=True):
            start, units = time.perf_counter(), task()
            own.append((time.perf_counter() - start) / units)
    return [statistics.median(own) for own in times]


def evaluations(value: ValueFunction, games: Array) -> tuple[Task, Task]:
    """The network alone, and with the listing, making and describing of each move."""
    sim, model, network = value.model.sim, value.model.rules, value.network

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

    ratings = value.model.new_ratings(network)
    afterstates = value.model.new_descriptions(len(games))
    rate_all(games, network, ratings, afterstates)
    logits = np.zeros(len(games))
    return (
        lambda: sum(forward_all(afterstates, network, ratings, logits) for _ in range(20)),
        lambda: sum(rate_all(games, network, ratings, afterstates[:0]) for _ in range(10)),
    )


def network_cost(bench: Bench) -> str:
    size = bench.size(1024, tiny=16)
    # Without no_repeat, a lost game stays in its dead end, where there is no move to evaluate.
    skilled = card_envs.make_batch("KlondikeNoRepeat-v0", size, seed=0)
    player: Any = card_agents.load("learned", "KlondikeNoRepeat-v0")
    random = card_envs.make_batch("klondike", size, seed=0)
    skilled.reset()
    random.reset()
    for _ in range(200):  # With restarts, the games come to stand at all stages.
        skilled.step(player.act(skilled))

    def steps() -> float:
        for _ in range(200):
            random.step(random.sample_actions())
        return 200 * size

    rows = []
    for name in bench.size(KLONDIKE_CONFIGS, tiny=KLONDIKE_CONFIGS[:1]):
        config = load_config(name, method="td")
        value = ValueFunction(config, player.value_function.graph, TdTrainer(config).network)
        step, *costs = median_seconds(bench, steps, *evaluations(value, skilled.snapshot().records))
        cells = [f"{cost / step:.1f} steps ({1e6 * cost:.2f} µs)" for cost in costs]
        rows.append([f"`{name}`", str(config.tables["td"].width), *cells])
    heading = "config", "width", "one evaluation", "with its move listed, made and described"
    return with_hardware(markdown_table(heading, rows))


def training_speed(bench: Bench) -> str:
    def rounds_of(name: str, threads: int) -> Task:
        trainer = TdTrainer(load_config(name, method="td", threads=threads))
        trainer.compile()
        rounds = range(bench.size(50, tiny=1))
        return lambda: sum(trainer.play_round(1.0)[:, STEPS].sum() for _ in rounds)

    rows = []
    for name in bench.size((*KLONDIKE_CONFIGS, "freecell_td", "golf_td"), tiny=("golf_td",)):
        alone, shared = median_seconds(bench, rounds_of(name, 1), rounds_of(name, 2))
        rows.append([f"`{name}`", f"{round(1 / alone, -3):,.0f}", f"{alone / shared:.2f}×"])
    heading = "config", "steps per second in training", "with two threads"
    return with_hardware(markdown_table(heading, rows))


BLOCKS = {"network": network_cost, "training": training_speed}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
