import csv
import json
import pickle
import sys
from xml.etree import ElementTree

import pytest

import card_agents
import card_envs
from card_agents.suite import specs
from card_agents.suite.references import REFERENCES

pytest.importorskip("matplotlib")

MINE = """
import os, pathlib, sys
import card_agents
from card_agents.agent.turn import plain_turn

print("importing")

def lowest(observations, masks):
    return masks.argmax(axis=1)

def in_golf(observations, masks):
    return card_agents.load("heuristic", "golf").play(plain_turn(observations, masks))

def train(task, seed, turn=0.5, note=""):
    print("training")
    with open("calls.txt", "a") as calls:
        calls.write(f"{task.name} {seed}\\n")
    if seed == 1 and "Golf-" in task.name and pathlib.Path("broken").exists():
        raise ZeroDivisionError("a slip of mine")
    env, agent = task.make_vec(1, autoreset_mode="SameStep"), lowest
    env.reset()
    while task.checkpoint(agent):
        env.step(env.sample_actions())
        if "Golf" in task.name and task.steps_spent > turn * task.steps:
            agent = in_golf
    return agent

def _endless_(task, seed, shows=True):
    env = task.make_vec(7)
    env.reset()
    while True:
        env.step(env.sample_actions())
        if shows:
            task.checkpoint(lowest)

def cheats(task, seed):
    return "heuristic"

def holds_its_env(task, seed):
    env = task.make_vec(1)
    return lambda observations, masks: env and masks.argmax(axis=1)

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
BOTH = "--task", "card_envs/Golf-v0", "--task", "GoFishTwoMemory"
GOLF = "--task", "Golf-v0"


@pytest.fixture
def suite(run_cli, tmp_path, monkeypatch):
    """Runs the command in a user's folder, with few games."""
    (tmp_path / "mine.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    few = [task._replace(games=40, exploit_steps=20) for task in specs.our_tasks()]
    few = [task._replace(games=1000) if task.name == "Golf-v0" else task for task in few]
    monkeypatch.setattr(specs, "our_tasks", lambda: few)
    yield lambda *flags: run_cli("suite", "--serial", "--out", "out", *flags)
    for name in ("mine", "my_helper"):
        sys.modules.pop(name, None)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("card_agents.suite.report._PLOTS", {})


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.slow
def test_a_grid_gives_tables_curves_plots_and_agents(suite, tmp_path):
    asked = "--algorithm", "mine:train,note=$a_|--b", "--set", "turn=0,0.5", *GOLF, "--steps", 100
    status, output, _ = suite(*asked, "--split", "tune", "--seeds", 2, "--json")
    whole, out = json.loads(output), tmp_path / "out"
    assert status == 0 and whole == json.loads((out / "results.json").read_text())
    assert whole["algorithms"] == [f"mine:train,note=$a_|--b,turn={turn}" for turn in (0, 0.5)]
    assert whole["tasks"][0]["first_deal"] == 10**9

    early, late = whole["by_task"]
    assert early["score"] == late["score"] > 0.3
    assert early["score_at_a_tenth"] > late["score_at_a_tenth"] and early["area"] > late["area"]
    curve = [row for row in rows_of(out / "curves.csv") if row["seed"] == "1"][7:]
    assert [int(row["steps"]) for row in curve] == [1, 3, 10, 20, 40, 70, 100]
    assert float(curve[-1]["score"]) == late["score"]
    assert len(rows_of(out / "runs.csv")) == len(rows_of(out / "matrix.csv")) == 4
    assert len(rows_of(out / "results.csv")) == 2 * 3 + 2 * 3 + 1

    markdown, latex = (out / "results.md").read_text(), (out / "results.tex").read_text()
    assert r"| mine:train,note=\$a\_\|--b,turn=0 |" in markdown and "tuning deals" in markdown
    assert r"mine:train,note=\$a\_\textbar{}-{}-b,turn=0 " in latex and latex.isascii()
    assert r"\label{tab:suite_area}" in latex
    for name in ("tasks", "curves", "interquartile_mean", "profiles", "improvement"):
        assert ElementTree.parse(out / f"{name}.svg").getroot().tag.endswith("svg")
        assert (out / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert pickle.loads((out / whole["runs"][0]["agent"]).read_bytes()).__name__ == "in_golf"

    (tmp_path / "mine.py").write_text(MINE + "broken = None\ntrain = lambda *_, **__: broken")
    del sys.modules["mine"]
    plots = {path.name for path in out.glob("*.[sp][vd][gf]")}
    assert suite(*asked, "--split", "tune", "--seeds", 2)[0] == 2
    assert len(plots) == 10 and plots < {path.name for path in (out / "stale" / "1").iterdir()}


def test_the_tables_count_every_setting_that_the_folder_has_seen(suite, no_plots):
    asked = "--algorithm", "mine:train", "--task", "GoFishTwo", "--steps", 1, "--seeds", 1
    suite(*asked, "--set", "turn=1,2", "--set", "note=a,true")
    with pytest.warns(UserWarning, match="leave out 4 of the finished runs"):
        output = suite(*asked, "--set", "turn=3")[1]
    assert "Settings tried in this folder, on the test deals: 5 for mine:train." in output
    assert "of 1 of the suite's 13 tasks" in output


@pytest.mark.slow
def test_a_failed_run_is_reported_loses_no_other_and_alone_is_repeated(suite, tmp_path, no_plots):
    asked = "--algorithm", "mine:train", *BOTH, "--steps", 1, "--seeds", 2, "--json"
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
    assert (tmp_path / "calls.txt").read_text() == "Golf-v0 1\n"


def test_at_the_budget_the_latest_checkpoint_is_the_result(suite, no_plots):
    asked = "--algorithm", "mine:_endless_", "--set", "shows=true,false", "--task", "GoFishTwo"
    whole = json.loads(suite(*asked, "--steps", 100, "--seeds", 1, "--json")[1])
    assert [run["steps_spent"] for run in whole["runs"]] == [100]
    assert "would pass the budget of 100" in whole["failures"][0]["traceback"]


def test_a_folder_keeps_its_budget_and_its_split(suite, no_plots):
    asked = "--algorithm", "mine:idle", *GOLF, "--seeds", 1
    output = suite(*asked, "--steps", 5)[1]
    assert "mine:idle took no step" in output and "Curves of mine:idle lack points" in output
    assert "was started with steps = 5" in suite(*asked, "--steps", 6)[2]
    assert "on the test deals: use another" in suite(*asked, "--steps", 5, "--split", "tune")[2]


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["mine.py", "my_helper.py"])
def test_seeds_of_old_and_new_code_are_never_pooled(suite, tmp_path, no_plots, changed):
    lazy = "def train(task, seed):\n    import my_helper\n    task.spend(my_helper.STEPS + 1)\n"
    (tmp_path / "mine.py").write_text(lazy + "    return 'random'")
    (tmp_path / "my_helper.py").write_text("STEPS = 1")
    asked = "--algorithm", "mine:train", *GOLF, "--steps", 50, "--json", "--seeds"
    suite(*asked, 2)
    path = tmp_path / changed
    path.write_text(path.read_text().replace("1", "10"))
    del sys.modules["mine"], sys.modules["my_helper"]
    assert [run["steps_spent"] for run in json.loads(suite(*asked, 3)[1])["runs"]] == [11] * 3
    assert len(list(tmp_path.glob("out/stale/1/runs/*/*/*/result.json"))) == 2


@pytest.mark.parametrize(
    ("name", "cause", "failed"),
    [
        ("quits", "SystemExit: 3", ["Golf-v0", "GoFishTwoMemory"]),
        ("forgets", "gave None", ["Golf-v0", "GoFishTwoMemory"]),
        ("cheats", "heuristic is a built-in agent", ["Golf-v0", "GoFishTwoMemory"]),
        ("peeks", "memory track", ["GoFishTwoMemory"]),
        ("peeks_by_name", "memory track", ["GoFishTwoMemory"]),
    ],
)
def test_a_run_fails_with_its_cause(suite, tmp_path, no_plots, name, cause, failed):
    status, output, _ = suite("--algorithm", f"mine:{name}", *BOTH, "--steps", 5, "--seeds", 1)
    failures = json.loads((tmp_path / "out" / "results.json").read_text())["failures"]
    assert status == 2 and "failed" in output
    assert [each["task"] for each in failures if cause in each["traceback"]] == failed


def test_an_agent_that_cannot_be_saved_is_still_scored(suite, no_plots):
    with pytest.warns(UserWarning, match="its agent could not be saved"):
        output = suite("--algorithm", "mine:holds_its_env", *GOLF, "--seeds", 1, "--json")[1]
    assert [run["agent"] for run in json.loads(output)["runs"] if not run["stored"]] == [None]


@pytest.mark.slow
def test_the_stored_references_stand_beside_a_user_and_are_not_run(suite, tmp_path, no_plots):
    output = suite("--algorithm", "fast_ppo_memory", "--algorithm", "mine:idle", *BOTH, "--json")[1]
    whole = json.loads(output)
    assert whole["algorithms"] == [*REFERENCES, "mine:idle"]
    assert [path.name for path in (tmp_path / "out" / "runs").iterdir()] == ["mine-idle"]
    assert whole["by_task"][-1]["seeds"] == 5 and whole["stored"] == dict.fromkeys(REFERENCES, 3)
    pairs = {(each["algorithm"], each["over"]) for each in whole["improvements"]}
    assert pairs == {("mine:idle", name) for name in REFERENCES}


@pytest.mark.slow
def test_a_name_changes_the_whole_report_and_no_run(suite, tmp_path, no_plots):
    rest = "--set", "note=a,b", "--set", "turn=1", "--task", "GoFishTwo", "--steps", 1, "--json"
    plain = json.loads(suite("--algorithm", "mine:train", *rest, "--seeds", 2)[1])
    (tmp_path / "calls.txt").unlink()
    named = json.loads(suite("--algorithm", "Ours (k=2) = mine:train", *rest, "--seeds", 2)[1])
    assert not (tmp_path / "calls.txt").exists()
    names = {f"Ours (k=2),note={note}": f"mine:train,note={note},turn=1" for note in "ab"}
    expected = json.dumps(plain)
    for name, label in names.items():
        expected = expected.replace(f'"{label}"', f'"{name}"')
    assert named == json.loads(expected) | {"names": names}
    assert "2 for mine:train (shown as Ours (k=2))." in (tmp_path / "out/results.md").read_text()


def test_a_reference_keeps_its_stored_runs_under_another_name(suite, tmp_path, no_plots):
    whole = json.loads(suite("--algorithm", "DQN=dqn", *GOLF, "--seeds", 1, "--json")[1])
    assert whole["algorithms"] == [*whole["stored"]] == [*REFERENCES[:-1], "DQN"]
    assert not (tmp_path / "out" / "runs").exists()


@pytest.mark.slow
def test_a_kept_run_of_fast_ppo_plays_as_it_was_scored(suite, tmp_path, no_plots):
    asked = "--algorithm", "fast_ppo", *GOLF, "--steps", 2000, "--seeds", 1, "--json"
    (run,) = json.loads(suite(*asked)[1])["runs"]
    again = card_agents.evaluate(f"out/{run['agent']}", "golf", 1000, first_deal=500_000_001)
    assert again.mean_return == run["mean_return"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fast_ppo", "ppo", "dqn,batch_size=16", "recurrent_ppo"])
def test_a_kept_agent_still_gets_zeros_in_the_hidden_parts(tmp_path, no_plots, name):
    pytest.importorskip("sb3_contrib")
    task = {"game": "golf", "hide": ["in_stock"], "games": 50, "zero": 0, "one": 1}
    whole = card_agents.run_suite(name, tmp_path, own_tasks={"A": task}, seeds=1, steps=2000)
    (run,) = whole["runs"]
    path = tmp_path / run["agent"]
    kept = path if path.is_dir() else pickle.loads(path.read_bytes())
    again = card_agents.evaluate(kept, "golf", 50, first_deal=500_000_001)
    assert again.mean_return == run["mean_return"]


@pytest.mark.slow
def test_the_function_runs_a_task_of_an_outside_game_with_its_own_scale(kuhn, tmp_path, no_plots):
    def passive(task, seed):
        batch = task.make_batch(4)
        batch.reset()
        batch.step(batch.sample_actions())
        return lambda observations, masks: masks.argmax(axis=1)

    task = {"game": kuhn, "track": "self_play", "opponents": ["random"], "games": 400}
    own = {"Kuhn": task | {"exploit_steps": 3000, "zero": "random", "one": 0.1}}
    with pytest.raises(card_envs.InputError, match="no built-in agent for a score of 1"):
        card_agents.run_suite(passive, tmp_path, own_tasks={"Kuhn": task})
    whole = card_agents.run_suite(passive, tmp_path, own_tasks=own, seeds=1, steps=4)
    (run,), (zero, one) = whole["runs"], map(whole["tasks"][0].get, ("zero", "one"))
    # Whoever always bets takes the ante of a player who always passes.
    assert run["exploitability"] == pytest.approx(1, abs=0.1) and -0.35 < zero < 0
    outcome = (run["mean_return"] - run["exploitability"]) / 2
    assert (
        run["score"] == pytest.approx((outcome - zero) / (one - zero)) and run["steps_spent"] == 4
    )


@pytest.mark.slow
def test_a_users_task_gets_its_scale_from_a_search_once(suite, tmp_path, no_plots):
    (tmp_path / "tasks.toml").write_text(
        '[Free]\ngame = "golf"\noptions = { must_play = false }\ngames = 50'
    )
    asked = "--algorithm", "mine:idle", "--tasks", "tasks.toml", "--seeds", 1, "--json"
    (task,) = json.loads(suite(*asked)[1])["tasks"]
    # Random play draws too early, and returns 0.34. To play any card first is much better.
    assert 0.68 < task["zero"] < task["one"] < 0.9
    _, output, errors = suite(*asked)
    assert json.loads(output)["tasks"] == [task] and "to do" not in errors


def test_the_runs_of_a_function_in_no_module_are_not_reused(suite, tmp_path, no_plots):
    def spending(steps):
        def train(task, seed):
            task.spend(steps)
            return "random"

        whole = card_agents.run_suite(train, "out", tasks="Golf-v0", seeds=1, steps=9)
        return whole["runs"][0]["steps_spent"]

    assert [spending(1), spending(2)] == [1, 2]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--algorithm", "pp0"], "unknown algorithm 'pp0'"),
        (["--algorithm", "mine.py:train"], "write mine:train"),
        (["--algorithm", "yours:train"], "cannot import the algorithm"),
        (["--algorithm", "mine:absent"], "has no function"),
        (["--algorithm", "mine:takes_nothing"], "a function of (task, seed)"),
        (["--algorithm", "mine:train", "--set", "tern=1"], "unexpected keyword argument 'tern'"),
        (["--algorithm", "mine:train", "--set", "turn"], "is written --set KEY=A,B,C"),
        (["--algorithm", "mine:train", "--set", "turn=0,01"], "write 0.001 and 1000"),
        (["--algorithm", "mine:train", "--set", "turn=nan"], "must be a finite number"),
        (["--algorithm", "mine:train,turn=1,2"], "give a grid with --set"),
        (["--algorithm", "mine:train,turn=1", "--set", "turn=2"], "has its own turn"),
        (["--algorithm", "ppo", *["--set", "a=1,2,3,4,5,6", "--set", "b=1,2"] * 3], "not 108"),
        (["--algorithm", "fast_ppo", "--set", "widht=3"], "did you mean 'width'"),
        (["--algorithm", "fast_ppo width=3"], "unknown algorithm 'fast_ppo width=3'"),
        (["--algorithm", "=mine:train"], "starts with a letter or a digit"),
        (["--algorithm", "[1]=mine:train"], "starts with a letter or a digit"),
        (["--algorithm", f"{'a' * 41}=mine:train"], "up to 40 characters"),
        (["--algorithm", "A (b=1, c=2)=mine:train"], "name has no comma"),
        (["--algorithm", "ppo=mine:train"], "the name of one of our algorithms"),
        (["--algorithm", "A=mine:train", "--algorithm", "A=mine:idle"], "have the name A"),
        (["--algorithm", "A=mine:train", "--algorithm", "B=mine:train"], "with different names"),
        (["--set", "turn=1"], "settings are for an algorithm"),
        (["--task", "Golf-v1"], "did you mean 'Golf-v0'"),
        (["--steps", 5], "name an --algorithm"),
        (["--split", "tune"], "name an --algorithm"),
        (["--seeds", 0], "seeds must be"),
        (["--steps", 5, "--long"], "not both"),
        (["--algorithm", "mine:train", "--retrain"], "--retrain is for a reference algorithm"),
        (["--cpus", 2], "at most one of"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(suite, tmp_path, flags, cause):
    status, _, errors = suite(*flags)
    assert status == 2 and cause in errors and not (tmp_path / "out").exists()
