import csv
import json
import sys
from xml.etree import ElementTree

import pytest

from card_agents.suite import tasks
from card_agents.suite.references import REFERENCES

pytest.importorskip("scipy")
pytest.importorskip("matplotlib")

MINE = """
import os, pathlib, sys

print("importing")

def spend(task, steps):
    env = task.make_vec(10, autoreset_mode="SameStep")
    env.reset()
    while task.steps_spent < steps:
        env.step(env.sample_actions())

def train(task, seed):
    print("training")
    with open("calls.txt", "a") as calls:
        calls.write(f"{task.id} {seed}\\n")
    if seed == 1 and "Golf-" in task.id and pathlib.Path("broken").exists():
        raise ZeroDivisionError("a slip of mine")
    spend(task, task.steps)
    return "heuristic" if seed else "random"

def _greedy_(task, seed):
    spend(task, task.steps + ("Raw" in task.id))
    return lambda observations, masks: masks.argmax(axis=1)

def idle(task, seed):
    return "random"

def quits(task, seed):
    os.chdir("..")
    sys.exit(3)

def forgets(task, seed):
    pass

class Peeker:
    def play(self, turn):
        turn.worlds(1, 0)
        return turn.masks.argmax(axis=1)

def peeks(task, seed):
    return Peeker()

def peeks_by_name(task, seed):
    return "mine:Peeker"

def takes_nothing():
    pass
"""
BOTH = "--task", "Golf-v0", "--task", "card_envs/GolfRaw-v0"


@pytest.fixture
def suite(run_cli, tmp_path, monkeypatch):
    """Runs the command in a user's folder, with few games."""
    (tmp_path / "mine.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(tasks, "TASKS", [task._replace(games=200) for task in tasks.TASKS])
    yield lambda *flags: run_cli("suite", "--serial", "--out", "out", *flags)
    for name in ("mine", "my_helper"):
        sys.modules.pop(name, None)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("card_agents.suite.report._PLOTS", {})


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.slow
def test_a_run_gives_its_tables_and_figures_and_marks_overspending(suite, tmp_path):
    asked = "--algorithm", "mine:train", "--algorithm", "mine:_greedy_", *BOTH, "--steps", 100
    status, output, _ = suite(*asked, "--json")
    whole, out = json.loads(output), tmp_path / "out"
    assert status == 0 and whole == json.loads((out / "results.json").read_text())
    assert whole["algorithms"] == ["mine:train", "mine:_greedy_"]
    spent = {(run["algorithm"], run["task"], run["steps_spent"]) for run in whole["runs"]}
    assert {each for each in spent if each[2] != 100} == {("mine:_greedy_", "GolfRaw-v0", 110)}
    assert [run["overspent"] for run in whole["runs"]] == [False] * 9 + [True] * 3

    matrix = rows_of(out / "matrix.csv")
    scores = [float(row["Golf-v0"]) for row in matrix[:3]]
    assert scores == pytest.approx([0, 1, 1], abs=0.25)
    assert [row["overspent"] for row in matrix] == ["False"] * 3 + ["True"] * 3
    assert len(rows_of(out / "runs.csv")) == 12
    assert len(rows_of(out / "results.csv")) == 4 + 6 + 3
    markdown, latex = (out / "results.md").read_text(), (out / "results.tex").read_text()
    assert r"| mine:\_greedy\_ over mine:train |" in markdown and "† Overspent: 3" in markdown
    assert r"mine:\_greedy\_ over mine:train &" in latex and latex.isascii()
    for name in ("tasks", "interquartile_mean", "profiles", "improvement"):
        assert ElementTree.parse(out / f"{name}.svg").getroot().tag.endswith("svg")
        assert "overspent" in (out / f"{name}.svg").read_text()


@pytest.mark.slow
def test_a_failed_run_is_reported_loses_no_other_and_alone_is_repeated(suite, tmp_path, no_plots):
    asked = "--algorithm", "mine:train", *BOTH, "--steps", 10, "--seeds", 2, "--json"
    (tmp_path / "broken").touch()
    status, output, errors = suite(*asked)
    whole = json.loads(output)
    assert status == 2 and len(whole["runs"]) == 3
    assert "mine-train/Golf-v0/seed-1 has failed" in errors
    assert errors.index("has failed") < errors.rindex("training"), "it is told at once"
    assert 'mine.py", line' in errors and "ZeroDivisionError: a slip of mine" in errors
    assert [each["tasks"] for each in whole["interquartile_means"]] == ["memory"]
    assert rows_of(tmp_path / "out" / "matrix.csv")[1]["Golf-v0"] == ""

    (tmp_path / "broken").unlink()
    (tmp_path / "calls.txt").unlink()
    status, output, _ = suite(*asked)
    assert status == 0 and len(json.loads(output)["interquartile_means"]) == 3
    assert (tmp_path / "calls.txt").read_text() == "card_envs/Golf-v0 1\n"


def test_a_folder_keeps_its_budget(suite, no_plots):
    asked = "--algorithm", "mine:idle", "--task", "Golf-v0", "--seeds", 1
    assert "mine:idle took no step" in suite(*asked, "--steps", 5)[1]
    assert "was started with steps = 5" in suite(*asked, "--steps", 6)[2]


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["mine.py", "my_helper.py"])
def test_seeds_of_old_and_new_code_are_never_pooled(suite, tmp_path, no_plots, changed):
    lazy = "def train(task, seed):\n    import my_helper\n    return my_helper.AGENT or 'random'\n"
    (tmp_path / "mine.py").write_text(lazy)
    (tmp_path / "my_helper.py").write_text("AGENT = '' and 'random'")
    asked = "--algorithm", "mine:train", "--task", "Golf-v0", "--steps", 5, "--json", "--seeds"
    suite(*asked, 2)
    path = tmp_path / changed
    path.write_text(path.read_text().replace(" and", " or").replace("random", "heuristic"))
    del sys.modules["mine"], sys.modules["my_helper"]
    runs = json.loads(suite(*asked, 3)[1])["runs"]
    assert [run["score"] for run in runs] == pytest.approx([1, 1, 1], abs=0.25)
    assert len(list(tmp_path.glob("out/stale/1/runs/*/*/*/result.json"))) == 2


@pytest.mark.slow
def test_finished_runs_that_the_results_leave_out_are_told_of(suite, no_plots):
    asked = "--algorithm", "mine:idle", "--task", "Golf-v0", "--steps", 5
    suite(*asked, "--seeds", 3)
    with pytest.warns(UserWarning, match="leave out 2 of the finished runs"):
        suite(*asked, "--seeds", 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause", "failed"),
    [
        ("quits", "SystemExit: 3", ["Golf-v0", "GolfRaw-v0"]),
        ("forgets", "returned None", ["Golf-v0", "GolfRaw-v0"]),
        ("peeks", "memory track", ["GolfRaw-v0"]),
        ("peeks_by_name", "memory track", ["GolfRaw-v0"]),
    ],
)
def test_a_run_fails_with_its_cause(suite, tmp_path, name, cause, failed):
    status, output, _ = suite("--algorithm", f"mine:{name}", *BOTH, "--steps", 5, "--seeds", 1)
    failures = json.loads((tmp_path / "out" / "results.json").read_text())["failures"]
    assert status == 2 and "failed" in output
    assert [each["task"] for each in failures if cause in each["traceback"]] == failed


@pytest.mark.slow
def test_the_stored_references_stand_beside_a_user_and_are_not_run(suite, tmp_path, no_plots):
    output = suite("--algorithm", "ppo", "--algorithm", "mine:idle", *BOTH, "--json")[1]
    whole = json.loads(output)
    assert whole["algorithms"] == [*REFERENCES, "mine:idle"]
    assert [path.name for path in (tmp_path / "out" / "runs").iterdir()] == ["mine-idle"]
    mine = [each for each in whole["improvements"] if each["algorithm"] == "mine:idle"]
    assert {each["over"] for each in mine} == set(REFERENCES)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--algorithm", "pp0"], "unknown algorithm 'pp0'"),
        (["--algorithm", "mine.py:train"], "write mine:train"),
        (["--algorithm", "yours:train"], "cannot import the algorithm"),
        (["--algorithm", "mine:absent"], "has no function"),
        (["--algorithm", "mine:takes_nothing"], "a function of (task, seed)"),
        (["--task", "Golf-v1"], "did you mean 'Golf-v0'"),
        (["--steps", 5], "name an --algorithm"),
        (["--steps", 5, "--long"], "not both"),
        (["--algorithm", "mine:train", "--retrain"], "--retrain is for a reference algorithm"),
        (["--cpus", 2], "at most one of"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(suite, tmp_path, flags, cause):
    status, _, errors = suite(*flags)
    assert status == 2 and cause in errors and not (tmp_path / "out").exists()
