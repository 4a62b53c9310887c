"""Any agent as an opponent in training."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from card_agents.learning import Run, load_config, train
from card_agents.learning.ppo.trainer import PpoTrainer
from card_envs.errors import InputError
from tests.learning.test_run_loop import after_update, die
from tests.learning.tiny import ROLLOUT, outcome, tiny, tiny_file


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lowest(observations, masks):
    return masks.argmax(axis=1)


def test_the_frozen_copies_share_the_weight_of_self():
    keys = {"opponents": [lowest, "self", "search,nodes=5"], "opponent_weights": [1, 3, 0]}
    learner = PpoTrainer(tiny("fan_tan", self_play=keys, ppo={"checkpoint_steps": ROLLOUT}))
    for period in range(3):
        learner.update(period * ROLLOUT, 0)
    table = learner.games.games._table
    assert table._opponents[0].name == f"{__name__}:lowest"
    assert [each.actor for each in table._opponents[1:3]] == learner.pool[:2]
    assert table._probabilities.tolist() == [0.25, 0.375, 0.375, 0]


def test_a_function_that_has_no_name_to_store_is_refused():
    with pytest.raises(InputError, match="module:name"):
        tiny("fan_tan", self_play={"opponents": [lambda observations, masks: 0]})


@pytest.mark.slow
def test_a_resumed_run_meets_the_opponents_that_it_started_with(tmp_path, monkeypatch):
    train(tiny("fan_tan"), "a")
    config = tiny("fan_tan", 5, self_play={"opponents": ["a", "a@1"], "pool_size": 0})
    unbroken = outcome(train(config, "unbroken"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        after_update(patch, 4, die)
        train(config, "broken")
    train(tiny("fan_tan", 4), "a", resume=True)
    assert outcome(train(config, "later")) != unbroken
    monkeypatch.chdir(tmp_path / "later")
    assert outcome(train(config, tmp_path / "broken", resume=True)) == unbroken

    monkeypatch.chdir(tmp_path)
    shutil.rmtree("broken/copies/opponent-2")
    with pytest.raises(InputError, match="its copy of the opponent a@1, is missing"):
        train(config.replace(steps=1000), "broken", resume=True)


@pytest.mark.slow
def test_code_is_imported_only_when_the_user_names_it(run_cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path("rival.py").write_text("def act(observations, masks):\n    return masks.argmax(axis=1)")
    named = "--opponent", "rival:act", "--opponent", "random"
    weights = "--opponent-weight", 3, "--opponent-weight", 1
    file = tiny_file(tmp_path, "fan_tan", eval_games=0)
    assert run_cli("train", file, "--out", "run", *named, *weights)[0] == 0
    table = Run("run").config.tables["self_play"]
    assert (table.pool_size, table.opponent_weights) == (0, (3, 1))

    del sys.modules["rival"]
    resume = "--out", "run", "--resume", "--steps", 3 * ROLLOUT
    for source in ("fan_tan", "run/config.toml"):
        status, _, err = run_cli("train", source, *resume)
        assert status == 2 and "names code as an opponent, rival:act" in err
    with pytest.raises(InputError, match="names code"):
        train(Run("run").config.replace(seed=1), "other")
    assert run_cli("eval", "fan_tan", "--agent", "run", "--games", 4)[0] == 0
    assert "rival" not in sys.modules
    for source in ("fan_tan", file):
        assert run_cli("train", source, *resume, *named)[0] == 0
    assert Run("run").latest().steps == 3 * ROLLOUT
    del sys.modules["rival"]


@pytest.mark.slow
def test_a_sweep_takes_runs_along_and_refuses_code(run_cli, tmp_path):
    train(tiny("fan_tan"), "a")
    file = tiny_file(tmp_path, "fan_tan", start_from="a@1")
    line = "sweep", file, "--serial", "--seeds", 1, "--json", "--grid"
    status, out, _ = run_cli(*line, "opponents=a", "--out", "sweep")
    assert status == 0 and json.loads(out)
    alone = train(load_config(file, self_play={"opponents": ["a"]}), "alone")
    assert outcome(Run("sweep/runs/opponents=a/seed-0")) == outcome(alone)

    train(tiny("fan_tan", 3), "a", resume=True)
    assert "the runs that its config names" in run_cli(*line, "opponents=a", "--out", "sweep")[2]
    assert "cannot train against code" in run_cli(*line, "opponents=my:act", "--out", "new")[2]
    assert not Path("new").exists()
