import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import card_envs
from card_envs.engine.threads import share


def observations(threads):
    batch = card_envs.make_batch("golf", 100, seed=0, num_threads=threads, copy=True)
    batch.reset()
    return np.array([batch.step(batch.sample_actions()).observation for _ in range(200)])


@pytest.mark.slow
def test_several_callers_may_each_use_threads_at_once():
    with ThreadPoolExecutor(3) as callers:
        found = list(callers.map(observations, (2, 3, 7)))
    assert all(np.array_equal(each, observations(1)) for each in found)


def test_a_helpers_error_reaches_the_caller_and_leaves_it_fit_for_work():
    def loop(limit, gate, start, stop):
        if stop > limit:
            raise IndexError("past the limit")
        return start, stop

    with pytest.raises(IndexError, match="past the limit"):
        share(loop, (5,), 10, 2)
    assert share(loop, (10,), 10, 2) == [(0, 5), (5, 10)]


def test_the_gravest_fault_of_any_thread_is_reported_before_a_game_moves():
    batch = card_envs.make_batch("golf", 8, seed=0, num_threads=2, illegal="raise")
    actions = batch.reset().action_mask.argmin(axis=1)
    with pytest.raises(card_envs.IllegalActionError, match="in game 0"):
        batch.step(actions)
    actions[6] = 99
    with pytest.raises(ValueError, match="action 99 of game 6"):
        batch.step(actions)
    assert not batch.steps.any()


def test_ctrl_c_waits_for_the_helpers_and_leaves_no_thread_behind():
    finished = []

    def loop(gate, start, stop):
        if not start:
            raise KeyboardInterrupt
        time.sleep(0.01)
        finished.append(start)

    before = threading.active_count()
    for done in range(1, 6):
        with pytest.raises(KeyboardInterrupt):
            share(loop, (), 10, 2)
        assert len(finished) == done
    assert threading.active_count() <= before
