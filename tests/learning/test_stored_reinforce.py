"""A stored run of the method `reinforce` plays and opens, but does not train."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import card_agents
from card_agents.learning import load_config
from card_agents.runs.run import add_checkpoint, write_config
from card_agents.stored.reinforce import freecell, golf, la_belle_lucie
from tests.learning.tiny import contents

STORED = Path(__file__).parents[1] / "released" / "version_1" / "runs" / "klondike"
# The steps of eight games each, as release 0.2 played them with the weights of `write_run`.
STEPS = {
    golf: [42, 49, 50, 50, 46, 48, 36, 40],
    freecell: [22, 6, 62, 52, 12, 15, 50, 75],
    la_belle_lucie: [50, 53, 61, 45, 77, 40, 71, 57],
}


def write_run(folder, features):
    game, random = features.__name__.rpartition(".")[2], np.random.default_rng(0)
    shapes = {"first": (features.WIDTH, 4), "first_bias": 4, "second": (4, 2), "second_bias": 2}
    arrays = {f"scorer.{name}": random.random(shape) - 0.3 for name, shape in shapes.items()}
    add_checkpoint(folder, arrays | {"scorer.last": np.array([1.0, -0.5])}, 9, 1.0)
    write_config(folder, load_config(game, method="reinforce", steps=9, reinforce={"width": 4}))
    return game


@pytest.mark.parametrize("features", STEPS, ids=lambda module: module.__name__)
def test_it_plays_the_moves_that_it_played(tmp_path, features):
    result = card_agents.evaluate(tmp_path, write_run(tmp_path, features), 8)
    assert result.steps.ravel().tolist() == STEPS[features]


@pytest.mark.parametrize(
    "line",
    [
        "train klondike --out run --resume",
        "train run/config.toml --out new",
        "sweep run/config.toml --games 5 --serial --out new",
    ],
)
def test_training_is_refused_and_names_td(run_cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED, "run")
    before = contents(tmp_path)
    status, _, errors = run_cli(*line.split())
    assert status == 2 and "--method td" in errors
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_a_finished_sweep_still_gives_its_results(run_cli, tmp_path, monkeypatch):
    write_run(tmp_path / "run", golf)
    line = "sweep", tmp_path / "run/config.toml", "--seeds", 1, "--games", 5, "--serial", "--json"
    with monkeypatch.context() as release:  # It stands in for the trainer that a release had.
        release.setattr("card_agents.cli.sweep.trainer_for", lambda config: None)
        release.setattr("card_agents.sweeps.jobs.train", lambda _, to, **__: write_run(to, golf))
        first = json.loads(run_cli(*line, "--out", tmp_path / "out")[1])
    assert json.loads(run_cli(*line, "--out", tmp_path / "out")[1]) == first
