"""Start-up time, memory, pictures and the poker evaluator."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import phevaluator
import psutil

from card_agents.cli import speed
from card_agents.files.tables import markdown_table
from card_envs import make_batch
from card_envs.games import GAMES, OUR_GAMES, Game
from card_envs.poker import evaluate_hands
from card_envs.render import draw
from shared.manual import Bench, benchmark, with_hardware

FIRST_STEP = """
import card_envs
batch = card_envs.make_batch({!r})
batch.reset()
batch.step(batch.sample_actions())
"""
NUM_ENVS = 1024


def start_up(bench: Bench, game: Game) -> str:
    """Seconds from Python's start to the first step: with an empty cache, and with it filled."""
    command, seconds = [sys.executable, "-c", FIRST_STEP.format(game.name)], []
    with tempfile.TemporaryDirectory() as empty:
        cache = bench.size({"NUMBA_CACHE_DIR": empty}, tiny={})  # A tiny run compiles nothing.
        for _ in range(bench.size(4, tiny=2)):
            start = time.monotonic()
            subprocess.run(command, env=os.environ | cache, check=True)
            seconds.append(time.monotonic() - start)
    return f"{seconds[0]:.1f} s, then {np.median(seconds[1:]):.2f} s"


def memory(bench: Bench, game: Game) -> str:
    """One game's record, and how much the process grows over 100 million steps."""
    options = {"no_repeat": True} if "no_repeat" in game.options_class.kinds() else {}
    burst, sizes = speed.batch_burst(game, NUM_ENVS, **options), []
    measured_steps = bench.size(10**8, tiny=10**5)
    for steps in (measured_steps // 10, measured_steps):
        for _ in range(steps // NUM_ENVS):
            burst()
        sizes.append(psutil.Process().memory_info().rss)
    return f"{game.rules.STATE.itemsize:,} bytes, {(sizes[1] - sizes[0]) // 1024:+} KiB"


def frames(bench: Bench, game: Game) -> str:
    batch = make_batch(game.name, seed=0)
    batch.reset()

    def burst() -> int:
        step = batch.step(batch.sample_actions())
        draw(game, batch.state_of(0), int(step.player[0]), "rgb_array")
        return 1

    (rate,) = speed.steps_a_second({"frames": burst}, bench.size(1, tiny=0.001)).values()
    return f"{rate:.0f} per second"


def by_game(bench: Bench) -> str:
    rows = (
        [game.title, start_up(bench, game), memory(bench, game), frames(bench, game)]
        for game in bench.size(OUR_GAMES, tiny=(GAMES["golf"],))
    )
    return with_hardware(markdown_table(["game", "start-up", "memory", "frames"], rows))


def poker(bench: Bench) -> str:
    count, seconds = bench.size((100_000, 2), tiny=(1000, 0.001))
    hands = np.random.default_rng(0).random((count, 52)).argsort(axis=1)[:, :5].copy()
    listed = hands[: count // 20].tolist()
    bursts = {
        "ours": lambda: len(evaluate_hands(hands, ("5", "9", "Q"))),
        "theirs": lambda: len([phevaluator.evaluate_cards(*hand) for hand in listed]),
    }
    ours, theirs = speed.steps_a_second(bursts, seconds).values()
    rows = [
        ["phevaluator, without wild cards", f"{theirs / 1e6:.2f}"],
        ["`evaluate_hands`, with three wild ranks", f"{ours / 1e6:.1f} ({ours / theirs:.0f}×)"],
    ]
    return with_hardware(markdown_table(["evaluator", "million hands per second"], rows))


BLOCKS = {"games": by_game, "poker": poker}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
