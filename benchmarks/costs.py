"""Start-up time, memory, pictures and the poker evaluator.

python benchmarks/costs.py [start-up] [memory] [frames] [poker]
"""

import os
import subprocess
import sys
import tempfile
import time

import click
import numpy as np
import phevaluator
import psutil

from card_agents.cli import speed
from card_envs import make_batch
from card_envs.games import GAMES, Game
from card_envs.poker import evaluate_hands
from card_envs.render import draw

FIRST_STEP = """
import card_envs
batch = card_envs.make_batch({!r})
batch.reset()
batch.step(batch.sample_actions())
"""
STEPS, NUM_ENVS = 10**8, 1024


def start_up(game: Game) -> str:
    """Seconds from Python's start to the first step: with an empty cache, and with it filled."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(4):
            command, start = [sys.executable, "-c", FIRST_STEP.format(game.name)], time.monotonic()
            subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
            seconds.append(time.monotonic() - start)
    return f"{seconds[0]:.1f} s, then {np.median(seconds[1:]):.2f} s"


def memory(game: Game) -> str:
    """One game's record, and how much the process grows over 100 million steps."""
    options = {"no_repeat": True} if "no_repeat" in game.options_class.kinds() else {}
    burst, sizes = speed.batch_burst(game, NUM_ENVS, **options), []
    for steps in (STEPS // 10, STEPS):
        for _ in range(steps // NUM_ENVS):
            burst()
        sizes.append(psutil.Process().memory_info().rss)
    return f"{game.rules.STATE.itemsize} bytes, {(sizes[1] - sizes[0]) // 1024:+} KiB"


def frames(game: Game) -> str:
    batch = make_batch(game.name, seed=0)
    batch.reset()

    def burst() -> int:
        step = batch.step(batch.sample_actions())
        draw(game, batch.state_of(0), int(step.player[0]), "rgb_array")
        return 1

    return f"{speed.steps_a_second({'frames': burst}, 1)['frames']:.0f} a second"


def poker() -> str:
    hands = np.random.default_rng(0).random((100_000, 52)).argsort(axis=1)[:, :5].copy()
    listed = hands[:5000].tolist()
    bursts = {
        "ours": lambda: len(evaluate_hands(hands, ("5", "9", "Q"))),
        "theirs": lambda: len([phevaluator.evaluate_cards(*hand) for hand in listed]),
    }
    ours, theirs = speed.steps_a_second(bursts, 2).values()
    return (
        f"evaluate_hands with three wild ranks: {ours / 1e6:.1f} million hands a second, "
        f"{ours / theirs:.0f}× phevaluator's {theirs / 1e6:.2f} million without wilds"
    )


BY_GAME = {"start-up": start_up, "memory": memory, "frames": frames}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*BY_GAME, "poker"]))
def main(parts: tuple[str, ...]) -> None:
    if columns := [name for name in BY_GAME if name in parts or not parts]:
        click.echo(f"| game | {' | '.join(columns)} |\n" + "| --- " * (len(columns) + 1) + "|")
        for game in GAMES.values():
            click.echo(f"| {game.title} | {' | '.join(BY_GAME[name](game) for name in columns)} |")
    if "poker" in parts or not parts:
        click.echo(f"\n{poker()}")


if __name__ == "__main__":
    main()
