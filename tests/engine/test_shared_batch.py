"""Threads that share a batch or an environment take turns."""

import copy
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import card_envs
from card_envs.render import Viewer
from tests.adapters.test_ignored_input import KINDS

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

    shared = card_envs.make_batch("golf", 512, seed=0, illegal="lenient", max_steps=10)
    shared.reset()
    alone = copy.deepcopy(shared)
    assert sorted(in_three_threads(lambda: steps(shared, 60))) == sorted(steps(alone, 180))


class CountingLock:
    """Counts the times that it was free, and was taken."""

    def __init__(self):
        self.depth = self.turns = 0

    def __enter__(self):
        self.turns += not self.depth
        self.depth += 1

    def __exit__(self, *_):
        self.depth -= 1


def turns_of(call, batch):
    counter, usual = CountingLock(), batch._lock
    batch._lock = counter
    call()
    batch._lock = usual
    return counter.turns


def test_each_call_of_a_batch_is_one_turn():
    batch = card_envs.make_batch("fan_tan", seed=0, illegal="lenient")
    calls = [batch.reset, batch.sample_actions, batch.current, batch.state, batch.snapshot]
    calls += [lambda: batch.step([0]), lambda: batch.observe(0), lambda: batch.legal_moves(0)]
    calls += [lambda: batch.resample_hidden(0, 0), lambda: copy.deepcopy(batch)]
    assert [turns_of(call, batch) for call in calls] == [1] * len(calls)
    snapshot = batch.snapshot()
    assert turns_of(lambda: batch.restore(snapshot), batch) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_an_adapters_reset_and_step_are_one_turn_each(kind, monkeypatch):
    monkeypatch.setattr(Viewer, "render", lambda *_: None)
    env = KINDS[kind]().unwrapped
    env.render_mode = "human"  # So that the step has more to do after its move.
    assert turns_of(env.reset, env.batch) == 1
    actions = np.zeros(env.num_envs, int) if hasattr(env, "num_envs") else 0
    if kind == "parallel":
        actions = dict.fromkeys(env.agents, 0)
    assert turns_of(lambda: env.step(actions), env.batch) == 1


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

    batch, entered, forked = (
        card_envs.make_batch("golf", illegal="lenient"),
        threading.Event(),
        threading.Event(),
    )
    expected = batch.reset(seed=0).observation.copy()
    fork = multiprocessing.get_context("fork")
    results = fork.Queue()
    threading.Thread(target=batch.step, args=(SlowActions(),), daemon=True).start()
    entered.wait()
    fork.Process(target=play_after_a_reset, args=(batch, results), daemon=True).start()
    forked.set()
    assert np.array_equal(results.get(timeout=60), expected)
