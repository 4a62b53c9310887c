"""Threads that share a batch or an environment take turns."""

import copy
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

import card_envs

pytestmark = pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")


@pytest.fixture(autouse=True)
def switching_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def in_three_threads(work):
    with ThreadPoolExecutor(3) as threads:
        return [each for part in threads.map(lambda _: work(), range(3)) for each in part]


def test_their_steps_are_those_of_one_thread_in_some_order():
    def steps(batch, count):
        return [batch.step(np.full(512, 52)).observation.tobytes() for _ in range(count)]

    shared = card_envs.make_batch("golf", 512, seed=0, copy=True, max_steps=10)
    shared.reset()
    alone = copy.deepcopy(shared)
    assert sorted(in_three_threads(lambda: steps(shared, 60))) == sorted(steps(alone, 180))


def test_sampled_actions_stay_in_the_space():
    def highest_actions():
        for _ in range(200):
            actions = batch.sample_actions()
            yield actions.max()
            batch.step(actions)

    batch = card_envs.make_batch("go_fish", 512, seed=0)
    batch.reset()
    assert max(in_three_threads(lambda: list(highest_actions()))) < batch.num_actions


def test_each_step_of_a_single_environment_is_seen_once():
    def steps(env, count):
        return [env.step(draw)[0].tobytes() for _ in range(count)]

    shared = gym.make("card_envs/KlondikeUnlimited-v0", draw=1).unwrapped
    shared.reset(seed=0)
    alone, draw = copy.deepcopy(shared), shared.legal_moves()["draw"]
    assert sorted(in_three_threads(lambda: steps(shared, 300))) == sorted(steps(alone, 900))


def play_after_a_reset(batch, results):
    with pytest.raises(card_envs.ResetNeededError):
        batch.sample_actions()
    results.put(batch.reset(seed=0).observation)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_fork_during_another_threads_call_needs_a_reset_and_does_not_hang():
    class SlowActions:
        def __array__(self, *_, **__):
            entered.set()
            forked.wait()
            return np.array([52])

    batch, entered, forked = card_envs.make_batch("golf"), threading.Event(), threading.Event()
    expected = batch.reset(seed=0).observation.copy()
    fork = multiprocessing.get_context("fork")
    results = fork.Queue()
    threading.Thread(target=batch.step, args=(SlowActions(),), daemon=True).start()
    entered.wait()
    fork.Process(target=play_after_a_reset, args=(batch, results), daemon=True).start()
    forked.set()
    assert np.array_equal(results.get(timeout=60), expected)
