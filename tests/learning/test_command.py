import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import card_agents
from card_agents.runs.run import Run
from tests.learning.test_run_loop import after_update
from tests.learning.tiny import ROLLOUT, contents, tiny_file

TD = "--method", "td"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_run_gets_a_fresh_folder_and_is_measured_beside_random_play(run_cli, tmp_path):
    file = tiny_file(tmp_path, "golf")
    status, out, err = run_cli("train", file)
    assert status == 0 and "100%" in err
    assert [line.split()[0] for line in out.splitlines()[-2:]] == ["trained", "random"]

    flags = "--json", "--seed", 3, "-o", "wrap=true", "--policy", "mlp", "--steps", 1
    report = json.loads(run_cli("train", file, *flags)[1])
    config = Run(report["run"]).config
    assert (Path(report["run"]), report["steps"]) == (Path("runs/golf-2"), ROLLOUT)
    assert (config.seed, config.options.wrap, config.tables["network"].policy) == (3, True, "mlp")
    assert report["mean_return"] == card_agents.evaluate(report["run"], "golf", 20).mean_return
    assert report["random"]["options"] == report["options"] == config.options.as_dict()


def test_ctrl_c_saves_and_resume_needs_no_other_flag(run_cli, tmp_path, monkeypatch):
    file = tiny_file(tmp_path, "golf")
    with monkeypatch.context() as patch:
        after_update(patch, 2, lambda: signal.raise_signal(signal.SIGINT))
        status, _, err = run_cli("train", file, "--seed", 5, "--steps", 4 * ROLLOUT)
    assert status == 130 and "--resume" in err
    assert Run("runs/golf-1").latest().steps == 2 * ROLLOUT
    report = json.loads(run_cli("train", "golf", "--resume", "--json")[1])
    assert (Path(report["run"]), report["steps"]) == (Path("runs/golf-1"), 4 * ROLLOUT)


def test_resume_takes_a_files_changes_or_refuses_them_by_name(run_cli, tmp_path):
    def train(keys, *flags):
        (tmp_path / "mine.toml").write_text(f'game = "golf"\nmethod = "td"\n{keys}')
        return run_cli("train", "mine.toml", "--out", "run", *flags)

    assert train("steps = 2000", "--seed", 5, "--games", 0)[0] == 0
    assert train("steps = 4000", "--resume")[0] == 0
    run = Run("run")
    assert (run.config.steps, run.config.seed, run.config.eval_games) == (4000, 5, 0)
    assert run.latest().steps >= 4000

    before = contents(tmp_path / "run")
    for keys, flags, named in [
        ("steps = 8000\nseed = 6", (), "started with seed = 5, so it cannot go on with 6"),
        ("steps = 8000\n[td]\ngames = 3", (), "started with td.games = 16"),
        ("steps = 1000", (), "cannot go on with steps = 1000"),
        ("steps = 4000", ("--steps", 3999), "cannot go on with steps = 3999"),
    ]:
        status, _, err = train(keys, "--resume", *flags)
        assert status == 2 and named in err
    assert contents(tmp_path / "run") == before


def test_klondike_means_ppo_unless_a_method_is_given(run_cli, monkeypatch):
    asked = []

    def note_and_stop(config, *_, **__):
        asked.append(config)
        raise KeyboardInterrupt

    monkeypatch.setattr("card_agents.cli.train.train", note_and_stop)
    run_cli("train", "klondike")
    run_cli("train", "klondike", "--method", "td")
    assert [(c.method, c.minutes, c.options.no_repeat) for c in asked] == [
        ("ppo", 3, True),
        ("td", 3, True),
    ]


@pytest.mark.slow
def test_resume_keeps_a_runs_method_and_finds_the_latest_of_a_given_one(run_cli, tmp_path):
    file = tiny_file(tmp_path, "golf")
    assert run_cli("train", file)[0] == 0
    assert "no run of golf by the method 'td'" in run_cli("train", "golf", "--resume", *TD)[2]
    assert run_cli("train", file, *TD)[0] == 0
    os.utime("runs/golf-2/config.toml", (0, 0))  # The other run is the latest.
    for steps, asked in enumerate(
        [("golf", *TD), (file, *TD), ("golf", "--out", "runs/golf-2")], start=2
    ):
        report = json.loads(
            run_cli("train", *asked, "--resume", "--steps", steps * 3000, "--json")[1]
        )
        assert Path(report["run"]) == Path("runs/golf-2") and report["steps"] >= steps * 3000
    assert Run("runs/golf-2").config.method == "td"

    before = contents(tmp_path)
    for asked, named in [
        (("runs/golf-1", *TD), "started with method = 'ppo', so it cannot go on with 'td'"),
        (("runs/golf-2", "--method", "ppo"), "started with method = 'td'"),
        (("runs/golf-2", "--policy", "mlp"), "--policy is for the method 'ppo'"),
    ]:
        status, _, err = run_cli("train", "golf", "--resume", "--out", *asked)
        assert status == 2 and named in err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("gofl", "did you mean 'golf'"),
        ("absent.toml", "absent.toml"),
        ("golf --minutes 1 --steps 5", "either steps or minutes"),
        ("golf --minutes nan", "minutes must be"),
        ("golf --seed -1", "seed must be"),
        ("golf -o wrp=true", "option 'wrp'"),
        ("golf --method dt", "method must be 'ppo' or 'td' or"),
        ("fan_tan --method td", "'td' is for solitaires, not fan_tan"),
        ("golf --method td --policy mlp", "--policy is for the method 'ppo', not 'td'"),
        ("golf --method reinforce", "start a new run with --method td"),
        ("fan_tan --method reinforce", "train with --method td"),
        ("golf --opponent random", "one player, so it takes no opponents"),
        ("fan_tan --opponent runs/absent", "no such folder"),
        ("fan_tan --opponent random --opponent-weight 1 --opponent-weight 2", "so 1 and not 2"),
        ("golf --start-from runs/absent@5", "no such folder"),
        ("golf --resume", "no run of golf"),
        ("golf --resume --out nowhere", "no such folder"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(run_cli, tmp_path, arguments, named):
    status, out, err = run_cli("train", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and named in err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_without_the_extra_the_command_names_it(tmp_path):
    program = (
        "import sys; sys.modules['torch'] = sys.modules['stable_baselines3'] = None;"
        "from card_agents.cli import main; sys.exit(main(['train', 'golf']))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install -e ".[train]"' in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_mean_with_no_interval_comes_with_its_median(run_cli, tmp_path):
    line = "train", tiny_file(tmp_path, "FiftyTwo-v0"), "--games", 60, "--out", tmp_path / "run"
    printed = run_cli(*line)[1]
    assert printed.count("(no interval; median") == 2 and "\nNo interval: " in printed


def test_resuming_a_finished_run_says_that_nothing_was_left(run_cli, tmp_path):
    line = (
        "train",
        "golf",
        "--method",
        "td",
        "--steps",
        100,
        "--games",
        0,
        "--out",
        tmp_path / "run",
    )
    assert "already finished" not in run_cli(*line)[2]
    assert "already finished" in run_cli(*line, "--resume")[2]
