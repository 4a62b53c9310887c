import csv
import json
import subprocess
import sys

import numpy as np
import pytest

import card_agents
from card_agents.evaluation.protocol import TUNING_DEALS, plan
from card_agents.jobs import storage
from card_agents.jobs.evaluation_job import EvaluationJob
from card_agents.learning import load_config, train
from card_agents.runs.run import Run
from card_agents.stats.intervals import over_seeds, share_interval
from card_agents.stored.sweeps import split_of_version_1
from card_agents.sweeps import grid
from tests.learning.tiny import outcome
from tests.sweeps.helpers import tiny_config

summary = pytest.importorskip("card_agents.sweeps.summary", exc_type=ImportError)
BROKEN = []


def breaks_on_a_short_batch(observations, masks):
    if BROKEN and len(masks) == 1:
        raise RuntimeError("out of cards")
    return masks.argmax(axis=1)


@pytest.fixture
def sweep(run_cli, tmp_path):
    return lambda *arguments: run_cli("sweep", *arguments, "--serial", "--out", tmp_path / "out")


@pytest.mark.slow
def test_a_grid_ends_with_a_row_and_a_curve_for_each_setting(sweep, tmp_path):
    config, out = tiny_config(tmp_path), tmp_path / "out"
    asked = "--steps", 512, "--seeds", 2, "--grid", "learning_rate=1e-3, 0.01", "-o", "wrap=true"
    status, table, _ = sweep(config, *asked)
    assert status == 0
    labels = [line.split()[0] for line in table.splitlines()]
    assert labels == ["setting", "learning_rate=0.001", "learning_rate=0.01"]
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    assert [row["ppo.learning_rate"] for row in rows] == ["0.001", "0.01"]
    runs = [Run(folder) for folder in sorted(out.glob("runs/learning_rate=0.01/*"))]
    assert [(run.config.seed, run.config.options.wrap) for run in runs] == [(0, True), (1, True)]
    assert runs[0].config.flat()["ppo.learning_rate"] == 0.01
    own = [card_agents.evaluate(run.folder, "golf", 200, first_deal=TUNING_DEALS) for run in runs]
    assert float(rows[1]["mean_return"]) == pytest.approx(np.mean([r.mean_return for r in own]))
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_seeds_that_all_win_nothing_do_not_prove_that_none_can(sweep, tmp_path):
    asked = "--steps", 64, "--seeds", 2, "--games", 5, "--json"
    (setting,) = json.loads(sweep(tiny_config(tmp_path), *asked)[1])["settings"]
    assert setting["win_rate"] == 0
    assert setting["win_rate_interval"] == list(share_interval(0, 5))


@pytest.mark.slow
def test_a_sweep_over_the_keys_of_td_gives_the_runs_that_train_does(sweep, tmp_path):
    asked = "golf", "--method", "td", "--steps", 3000, "--seeds", 2, "--games", 50, "--json"
    report = json.loads(sweep(*asked, "--grid", "td_lambda=0,0.9", "--grid", "td.games=8")[1])
    assert [each["values"] for each in report["settings"]] == [
        {"td.td_lambda": value, "td.games": 8} for value in (0, 0.9)
    ]
    first, second = (Run(tmp_path / "out" / s["runs"][1]["run"]) for s in report["settings"])
    config = load_config("golf", method="td", steps=3000, seed=1, td={"td_lambda": 0.9, "games": 8})
    assert outcome(first) != outcome(second) == outcome(train(config, tmp_path / "alone"))
    assert (tmp_path / "out" / "curves.png").exists()


@pytest.mark.slow
def test_the_run_of_a_search_travels_with_its_jobs(sweep, run_cli, tmp_path):
    folder = train(load_config("golf", method="td", steps=1), tmp_path / "run").folder
    agent = f"search,run={folder},nodes=50"
    asked = "golf", "--agent", agent, "--games", 16, "--json"
    expected = json.loads(run_cli("eval", *asked)[1])
    assert json.loads(sweep(*asked)[1]) == expected

    train(load_config("golf", method="td", steps=5000), folder, resume=True)
    _, output, errors = sweep(*asked)
    assert f"the network of {folder} has changed" in errors
    assert json.loads(output) == json.loads(run_cli("eval", *asked)[1]) != expected

    (job,) = EvaluationJob.split("job", plan(agent, "golf", 8))
    folder.rename(tmp_path / "elsewhere")
    (tmp_path / "job").mkdir()
    job.run(tmp_path / "job", None)
    assert storage.read_result(tmp_path / "job").agent == agent


@pytest.mark.slow
def test_more_seeds_join_a_sweep_and_other_settings_are_refused(sweep, tmp_path):
    asked, first = (tiny_config(tmp_path), "--steps", 256), tmp_path / "out/runs/default/seed-0"
    (alone,) = json.loads(sweep(*asked, "--seeds", 1, "--json")[1])["settings"]
    assert alone["win_rate_interval"] is None
    before = storage.read_files(first)
    (both,) = json.loads(sweep(*asked, "--seeds", 2, "--json")[1])["settings"]
    assert [run["seed"] for run in both["runs"]] == [0, 1]
    assert "was started with steps = 256" in sweep(asked[0], "--steps", 512)[2]
    assert "holds a sweep of training runs" in sweep("golf", "--agent", "random")[2]
    assert storage.read_files(first) == before


@pytest.mark.slow
def test_the_seeds_start_at_the_configs(sweep, tmp_path):
    (tmp_path / "td.toml").write_text('game = "golf"\nmethod = "td"\nsteps = 1\nseed = 7')
    report = json.loads(sweep(tmp_path / "td.toml", "--seeds", 2, "--games", 5, "--json")[1])
    assert [run["seed"] for run in report["settings"][0]["runs"]] == [7, 8]


def test_a_table_games_evaluation_equals_that_of_eval(sweep, run_cli):
    asked = "fan_tan", "--agent", "random", "--games", 2100, "--seed", 7, "--first-deal", 50
    asked += "-o", "num_players=3", "--json"
    assert json.loads(sweep(*asked)[1]) == json.loads(run_cli("eval", *asked)[1])


@pytest.mark.slow
def test_only_the_failed_jobs_are_tried_again(sweep, tmp_path, monkeypatch):
    name = f"{__name__}:breaks_on_a_short_batch"
    asked = "golf", "--agent", name, "--agent", "random", "--games", 1
    with monkeypatch.context() as patch:
        patch.setattr(sys.modules[__name__], "BROKEN", [True])
        status, _, errors = sweep(*asked)
    assert status == 2
    assert "1 of 2 jobs failed" in errors
    assert "RuntimeError: out of cards" in errors
    (kept,) = tmp_path.rglob(storage.RESULT)
    written = kept.stat().st_mtime_ns
    assert sweep(*asked)[0] == 0
    assert kept.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("sweep.json", '{"format_version": 2}', "format_version 2"),
        ("sweep.json", '{"format_version": 1, "ki', "damaged"),
        ("parts/agent-1/deals-1-5/result.json", '{"format_version": 1}', "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_by_name(sweep, tmp_path, name, text, cause):
    asked = "golf", "--agent", "random", "--games", 5
    sweep(*asked)
    (tmp_path / "out" / name).write_text(text)
    errors = sweep(*asked)[2]
    assert cause in errors
    assert name in errors


def test_a_folder_with_other_files_is_left_alone(sweep, tmp_path):
    storage.write_files(tmp_path / "out", {"results.csv": b"mine"})
    assert "is not empty" in sweep("golf", "--agent", "random")[2]
    assert storage.read_files(tmp_path / "out") == {"results.csv": b"mine"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--grid learning_rat=1", "did you mean 'ppo.learning_rate'"),
        ("--grid seed=1,2", "unknown grid key"),
        ("--grid gamma", "KEY=A,B,C"),
        ("--grid gamma=0.9,", "KEY=A,B,C"),
        ("--grid learning_rate=0,001", "write 0.001"),
        ("--grid gamma=0.9,2", "gamma must be"),
        ("--grid gamma=0.9,0.90", "twice"),
        ("--grid gamma=0.9,1 --seeds 6000", "past the limit"),
        ("--games 0", "above 0"),
        ("--opponent random", "takes no opponent"),
        ("--agent random --seeds 2", "trains nothing"),
        ("--agent random --method td", "trains nothing"),
        ("--method td --grid ppo.gamma=1", "unknown grid key"),
        ("--method td --grid width=32,48", "width must be"),
        ("--cpus 2", "at most one"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(sweep, tmp_path, arguments, cause):
    status, _, errors = sweep(tiny_config(tmp_path), *arguments.split())
    assert status == 2
    assert cause in errors
    assert not (tmp_path / "out").exists()


def test_a_budget_in_minutes_is_refused(sweep, tmp_path):
    (tmp_path / "timed.toml").write_text('game = "golf"\nminutes = 1')
    assert "give --steps" in sweep(tmp_path / "timed.toml")[2]


def test_a_grids_keys_join_and_quotes_keep_a_comma(tmp_path):
    typed = ["gamma = 0.9", "ppo.gamma=1", 'options.wrap="a,b", c']
    values = grid.read_grid(load_config(tiny_config(tmp_path)), typed)
    assert values == {"ppo.gamma": ["0.9", "1"], "options.wrap": ["a,b", "c"]}


def test_the_interval_over_seeds_is_students():
    mean, interval = over_seeds(np.array([1.0, 2.0, 3.0]))
    spread = 4.3027 / 3**0.5
    assert (mean, *interval) == pytest.approx((2, 2 - spread, 2 + spread), abs=1e-4)
    assert over_seeds(np.array([0.1, 0.9]), is_share=True)[1] == (0, 1)


def test_a_curve_weighs_updates_by_their_games_and_needs_every_seed():
    def curve(*rows):
        return [dict(zip(("steps", "games", "win_rate"), row, strict=False)) for row in rows]

    one = curve((1, 1, 1.0), (2, 3, 0.0), (50, 0), (100, 1, 0.5))
    other = curve((1, 0), (2, 4, 0.75), (50, 2, 1.0), (100, 1, 0.5))
    points = summary.mean_curve([one, other], "win_rate")
    assert points.tolist() == [[2, 0.5, 0, 1], [100, 0.5, 0.5, 0.5]]


@pytest.mark.slow
def test_a_serial_evaluation_imports_neither_ray_nor_minari_nor_torch(tmp_path):
    script = """
import sys
from card_agents.cli import main
assert not main(["sweep", "golf", "--agent", "random", "--games=9", "--serial", "--out=out"])
assert not {"ray", "minari", "torch", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_sweep_that_was_split_as_in_version_1_goes_on(run_cli, tmp_path, monkeypatch):
    line = "sweep", "fan_tan", "--agent", "search,nodes=50", "--games", 16, "--serial"
    with monkeypatch.context() as then:
        then.setattr("card_agents.evaluation.protocol.split", split_of_version_1)
        first = run_cli(*line, "--out", tmp_path)[1]
    kept, lost = sorted(tmp_path.rglob("result.json"))
    written = kept.stat().st_mtime_ns
    lost.unlink()
    assert run_cli(*line, "--out", tmp_path)[1] == first
    assert sorted(tmp_path.rglob("result.json")) == [kept, lost]
    assert kept.stat().st_mtime_ns == written
