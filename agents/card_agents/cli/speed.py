"""Rollout speed: random legal play, with the observation and the mask written at every step.

Each function here returns a *burst*, which plays for a moment and returns its number of steps.
Choosing the actions and dealing new games are part of the work.
"""

import random
import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import gymnasium
import pettingzoo
from tqdm import tqdm

from card_envs import make_batch
from card_envs.games import Game

Burst = Callable[[], int]
Key = TypeVar("Key")
_ROUNDS, _WARM_UP_ROUNDS = 25, 5


def batch_burst(game: Game, num_envs: int, num_threads: int = 1, **options: Any) -> Burst:
    batch = make_batch(game.name, num_envs, seed=0, num_threads=num_threads, **options)
    step = batch.reset()

    def burst() -> int:
        nonlocal step  # As in a learner's loop, the last step is still held during the next.
        step = batch.step(batch.sample_actions())
        return num_envs

    return burst


def gymnasium_burst(env: gymnasium.Env[Any, Any]) -> Burst:
    choice = random.Random(0).choice
    env.reset(seed=0)

    def burst() -> int:
        _, info = env.reset()
        steps, terminated, truncated = 0, False, False
        while not (terminated or truncated):
            _, _, terminated, truncated, info = env.step(choice(info["action_mask"].nonzero()[0]))
            steps += 1
        return steps

    return burst


def aec_burst(env: Any) -> Burst:
    choice = random.Random(0).choice
    env.reset(seed=0)

    def burst() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else choice(observation["action_mask"].nonzero()[0]))
            steps += not over
        return steps

    return burst


def single_burst(game: Game, **options: Any) -> Burst:
    env_id = next(iter(game.ids))
    if game.solitaire:
        return gymnasium_burst(gymnasium.make(env_id, **options))
    return aec_burst(pettingzoo.make("aec", env_id, **options))


def steps_a_second(bursts: Mapping[Key, Burst], seconds: float) -> dict[Key, float]:
    """The median rate of each over several rounds.

    They take turns, so that a change in the machine's speed meets all alike. A few more rounds
    come first, to compile and to bring a batch's games out of step with each other.
    """
    rates: dict[Key, list[float]] = {key: [] for key in bursts}
    turns = [key for _ in range(_WARM_UP_ROUNDS + _ROUNDS) for key in bursts]
    for key in tqdm(turns, unit="round", leave=False, delay=1):
        bursts[key]()
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds / _ROUNDS or not steps:
            steps += bursts[key]()
        rates[key].append(steps / elapsed)
    return {key: statistics.median(each[_WARM_UP_ROUNDS:]) for key, each in rates.items()}
