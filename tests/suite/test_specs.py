"""The suite's own tasks earn their place, and a user's file of tasks is read with care."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from card_agents.suite import summary
from card_agents.suite.curves import points_of
from card_agents.suite.references import REFERENCES, stored_runs
from card_agents.suite.scoring import against_opponents
from card_agents.suite.specs import (
    FIRST_DEALS,
    MEMORY,
    STEPS,
    TEST,
    TUNE,
    VERSION,
    find_tasks,
    our_tasks,
    read_tasks,
)
from card_envs import InputError, make_batch
from card_envs.games import OUR_GAMES
from tests.docs.pages import ROOT, rows_of, text_of

SEEDS = dict(zip(REFERENCES, (10, 10, 5, 5), strict=True))
MEMORY_TASKS = find_tasks([MEMORY])


@pytest.fixture(scope="module")
def stored():
    protocol = summary.Protocol(REFERENCES, our_tasks(), STEPS, TEST)
    return summary.figures(protocol, stored_runs(), [], {})


def test_the_tasks_of_a_version_never_change():
    points = [points_of(task, STEPS) for task in our_tasks()]
    digest = hashlib.sha256(json.dumps([our_tasks(), points, FIRST_DEALS]).encode()).hexdigest()
    assert (VERSION, digest[:12]) == (2, "0cef8650fd97")
    assert {task.definition for task in our_tasks()} == set(OUR_GAMES)


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("GoFishTwo", -201.5),
        ("FanTan-v0", -181),
        ("FiftyTwoSession", 1125),
        ("FiftyTwoSelfPlay", 19),
    ],
)
def test_the_opponents_of_a_version_never_change(name, total):
    """To improve an agent that is an opponent here, keep the old one for this version."""
    task = find_tasks([name])[0]._replace(games=100)
    last = against_opponents(lambda _, masks: masks.cumsum(axis=1).argmax(axis=1), task, TEST, 0)
    assert last.returns.sum() == pytest.approx(total, abs=0.01)


def test_the_scales_are_those_that_the_benchmark_has_measured():
    page = text_of(ROOT / "docs" / "benchmark.md")
    block = page.split("suite_tasks.py: scales -->")[1].split("<!--")[0]
    measured = {row[0].strip("`"): (float(row[1]), float(row[3])) for row in rows_of(block)[1:]}
    for task in our_tasks():
        assert (task.zero, task.one) == measured[task.twin or task.name]


def test_every_reference_is_stored_whole_within_its_budget_and_tuned_alike(stored):
    assert {(row["algorithm"], row["seeds"]) for row in stored["by_task"]} == set(SEEDS.items())
    assert len(stored["by_task"]) == len(REFERENCES) * len(our_tasks())
    assert all(0.97 * STEPS < run["steps_spent"] <= STEPS for run in stored["runs"])
    assert all(run["area"] is not None for run in stored["runs"])
    tuned = [run[1:3] for run in stored_runs(TUNE)]
    assert {tuned.count(each) for each in tuned} == {3 * len(REFERENCES)}


@pytest.mark.parametrize("task", our_tasks(), ids=lambda task: task.name)
def test_a_task_is_neither_hopeless_nor_solved_at_once(stored, task):
    best = max((r for r in stored["by_task"] if r["task"] == task.name), key=lambda r: r["score"])
    at_a_hundredth = best["curve"][0]
    assert best["score"] >= 0.4 and at_a_hundredth["score"] < best["score"] - 0.1
    assert at_a_hundredth["score_interval"][1] < best["score_interval"][0]


@pytest.mark.parametrize("task", MEMORY_TASKS, ids=lambda task: task.name)
def test_a_memory_task_needs_memory(stored, task):
    def scores(*wanted):
        return np.array(
            [r["score"] for r in stored["runs"] if (r["algorithm"], r["task"]) == wanted]
        )

    floor, ceiling = scores("fast_ppo", task.name), scores("fast_ppo", task.twin)
    gap = ceiling.mean() - floor.mean()
    assert gap >= 5 * max(floor.std(ddof=1), ceiling.std(ddof=1))
    assert scores("fast_ppo_memory", task.name).mean() - floor.mean() >= gap / 2


@pytest.mark.parametrize("task", MEMORY_TASKS, ids=lambda task: task.name)
def test_a_memory_task_and_its_twin_differ_only_in_what_is_remembered(task):
    (twin,) = find_tasks([task.twin])
    game = task.definition
    assert game.with_features(task.settled) == twin.settled
    assert (task.opponents, task.games, twin.hide) == (twin.opponents, twin.games, ())
    if not game.is_raw(task.settled):
        return  # The observations are the same, but for the hidden parts.
    batches = [make_batch(game.name, 16, seed=0, **each.settled.as_dict()) for each in (task, twin)]
    steps = [batch.reset() for batch in batches]
    for _ in range(60):
        actions = batches[0].sample_actions()
        steps = [batch.step(actions) for batch in batches]
    raw, features = (
        batch.observation_layout.split(step.observation)
        for batch, step in zip(batches, steps, strict=True)
    )
    remembered = {"known", "own_known", "possible", "own_possible", "unidentified", "unplaced"}
    assert features.keys() - raw.keys() - remembered == {"laid", "sets"}
    assert features["laid"].any() and (features["laid"] == raw["laid_by"].sum(axis=1)).all()
    assert (4 * features["sets"] == raw["laid_by"].sum(axis=2)).all()


def test_a_file_as_people_type_it_gives_the_same_tasks(tmp_path):
    path = tmp_path / "tasks.toml"
    typed = '[Mine]\r\ngame = “golf”\r\ngames = "500"\r\nzero = 0\r\noptions.wrap = "True"\r\n'
    path.write_text(typed, encoding="utf-16", newline="")
    clean = {"game": "golf", "games": 500, "zero": 0.0, "options": {"wrap": True}}
    assert read_tasks(path) == read_tasks({"Mine": clean})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "give 1 to 100 tasks"),
        ('game = "golf"', "a task is a table"),
        ('["../up"]\ngame = "golf"', "a name has up to 60"),
        ('[play]\ngame = "golf"', "is none of play"),
        ('[seed]\ngame = "golf"', "is none of"),
        ('[A]\ngame = "golf"\n[a]\ngame = "golf"', "the same name"),
        ("[A]\ngames = 5", "'game' is missing"),
        ('[A]\ngame = "golf"\nhidden = []', "unknown key 'hidden'"),
        ('[A]\ngame = "golf"\nhide = ["stock"]', "unknown part of the observation 'stock'"),
        ('[A]\ngame = "golf"\noptions = { draw = 1 }', "unknown option 'draw'"),
        ('[A]\ngame = "golf"\ntwin = "B"', "unknown twin 'B'"),
        ('[A]\ngame = "golf"\ntrack = "self_play"', "has one player"),
        ('[A]\ngame = "go_fish"', "needs opponents"),
        ('[A]\ngame = "golf"\nzero = 1\none = 1', "one must be above zero"),
        ('[A]\ngame = "golf"\nzero = nan', "zero must be a number"),
        ('[A]\ngame = "golf"\ngames = 1e9', "games must be"),
        ('format_version = 2\n[A]\ngame = "golf"', "upgrade card-envs"),
    ],
)
def test_a_slip_in_a_file_is_named(tmp_path, text, cause):
    (path := tmp_path / "tasks.toml").write_text(text)
    with pytest.raises(InputError, match=cause) as error:
        read_tasks(path)
    assert Path(str(error.value).split(": ")[0]) == path
