import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import card_agents
from card_agents.learning.run import Run
from tests.learning.test_runs import after_update
from tests.learning.tiny import ROLLOUT, tiny_file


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
    assert Run("runs/golf-1").latest().facts["steps"] == 2 * ROLLOUT
    for source in ("golf", file):
        report = json.loads(run_cli("train", source, "--resume", "--json")[1])
        assert (Path(report["run"]), report["steps"]) == (Path("runs/golf-1"), 4 * ROLLOUT)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("gofl", "did you mean 'golf'"),
        ("absent.toml", "absent.toml"),
        ("golf --minutes 1 --steps 5", "either steps or minutes"),
        ("golf --minutes nan", "minutes must be"),
        ("golf --seed -1", "seed must be"),
        ("golf -o wrp=true", "option 'wrp'"),
        ("golf --resume", "no run of golf"),
        ("golf --resume --out nowhere", "no such folder"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(run_cli, tmp_path, arguments, named):
    status, out, err = run_cli("train", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and named in err
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_command_names_it(tmp_path):
    program = (
        "import sys; sys.modules['torch'] = sys.modules['stable_baselines3'] = None;"
        "from card_agents.cli import main; sys.exit(main(['train', 'golf']))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install ".[train]"' in done.stderr
    assert not list(tmp_path.iterdir())
