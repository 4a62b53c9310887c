import copy
import hashlib
import importlib
import json
import pickle

import numpy as np
import pytest

from card_agents.suite.references import REFERENCES, stored_runs
from card_agents.suite.tasks import FIRST_DEAL, STEPS, TASKS, VERSION, Task, find_tasks
from card_envs import InputError, make_batch


def task_of(name, steps=1000):
    return Task(*find_tasks([name]), steps, seed=0)


def test_the_tasks_of_a_version_never_change():
    digest = hashlib.sha256(json.dumps([TASKS, STEPS, FIRST_DEAL]).encode()).hexdigest()
    assert (VERSION, digest[:12]) == (1, "7581b2961f89")


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_random_play_scores_0_and_the_reference_1(task):
    assert make_batch(task.id).options.observation == {"play": "features"}.get(task.track, "raw")
    for agent, score in (("random", 0), ("heuristic", 1)):
        returns = task._replace(games=600).evaluation(agent, 0).run().returns.mean(axis=1)
        scores = task.score(returns)
        assert abs(scores.mean() - score) <= 4 * scores.std() / len(scores) ** 0.5 + 1e-6


@pytest.mark.parametrize(
    ("name", "total"), [("GoFish-v0", -8.33), ("FanTan-v0", -270.0), ("FiftyTwoBluff-v0", -114.0)]
)
def test_the_opponents_of_a_version_never_change(name, total):
    """To improve an agent that is an opponent here, keep the old one for this version."""
    task = find_tasks([name])[0]._replace(games=100)
    result = task.evaluation(lambda observations, masks: masks.argmax(axis=1), 0).run()
    assert result.returns.sum() == pytest.approx(total, abs=0.01)


def test_every_reference_is_stored_whole_and_within_its_budget():
    runs = stored_runs(STEPS)
    expected = [(name, t.name, seed) for name in REFERENCES for t in TASKS for seed in range(3)]
    assert [run[:3] for run in runs] == expected
    assert all(0.99 * STEPS < run.steps_spent <= STEPS for run in runs)
    assert stored_runs(STEPS + 1) == []


@pytest.mark.parametrize("name", ["Golf-v0", "FiftyTwoBluff-v0"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_step_is_an_action_that_a_game_receives(name, mode):
    task, ignored, waiting = task_of(name), 0, 0
    env = task.make_vec(8, autoreset_mode=mode)
    env.reset()
    for _ in range(60):
        ignored += waiting
        _, _, terminated, truncated, _ = env.step(env.sample_actions())
        waiting = (terminated | truncated).sum()
    assert ignored and task.steps_spent == 8 * 60 - ignored * (mode == "NextStep")


def test_all_environments_and_their_copies_spend_from_one_budget():
    pytest.importorskip("stable_baselines3")
    task = task_of("FanTan-v0")
    vector, sb3 = task.make_vec(2), task.make_sb3(3)
    vector.reset(), sb3.reset()
    for env in (vector, sb3, copy.deepcopy(vector)):
        env.step(env.batch.sample_actions())
    assert task.steps_spent == 2 + 3 + 2
    with pytest.raises(TypeError, match="would go uncounted"):
        pickle.dumps(vector)


def test_a_tasks_games_follow_the_runs_seed_and_its_rules_are_fixed():
    one, same = task_of("Golf-v0"), task_of("Golf-v0")
    first, second = one.make_vec(2).reset()[0], one.make_vec(2).reset()[0]
    assert np.array_equal(first, same.make_vec(2).reset()[0]) and not np.array_equal(first, second)
    with pytest.raises(InputError, match=r"rules are fixed.*not 'thoughtful'"):
        one.make_vec(2, thoughtful=True)


def learner(name):
    pytest.importorskip("sb3_contrib")
    return importlib.import_module(f"card_agents.suite.algorithms.{name}")


@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_learns_within_its_budget(name):
    (spec,) = find_tasks(["FiftyTwoBluff-v0"])
    # With few steps, whether `ppo` has learnt depends on the seed.
    task = Task(spec, 100_000 if name == "ppo" else 30_000, seed=0)
    result = spec._replace(games=2000).evaluation(learner(name).train(task, 0), 0).run()
    assert task.steps_spent <= task.steps and spec.score(result.mean_return) > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("steps", [1, 17, 40, 2100])
@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_keeps_to_any_budget(name, steps):
    task = task_of("Golf-v0", steps)
    agent = learner(name).train(task, 0)
    result = find_tasks(["Golf-v0"])[0]._replace(games=2).evaluation(agent, 0).run()
    assert task.steps_spent <= steps and result.mean_return > 0
