import json
import pickle
import signal

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import card_agents
from card_agents.files.writing import locked
from card_agents.learning import train
from card_agents.learning.ppo.trainer import PpoTrainer
from card_agents.learning.training import RunLoop
from card_agents.runs import checkpoint
from card_agents.runs.run import Run
from card_envs.errors import InputError
from tests.learning.tiny import ROLLOUT, contents, outcome, tiny


def after_update(monkeypatch, number, happening):
    record = RunLoop.report

    def then(loop, *arguments):
        record(loop, *arguments)
        if loop.steps == number * ROLLOUT:
            happening()

    monkeypatch.setattr(RunLoop, "report", then)


def die():
    raise SystemExit


def test_a_folder_holds_the_config_versions_log_curve_and_checkpoints(tmp_path):
    config, saves = tiny("golf", 13, seed=7), []
    run = train(config, tmp_path, on_checkpoint=lambda: saves.append(Run(tmp_path).latest()))
    assert Run(tmp_path).config == config
    assert {"torch", "card-envs"} <= set(json.loads((tmp_path / "versions.json").read_text()))
    assert [row["steps"] for row in run.curve()] == [ROLLOUT * n for n in range(1, 14)]
    assert [save.steps // ROLLOUT for save in saves] == [3, 6, 9, 12, 13]
    assert run.checkpoints() == [save.path for save in saves[-3:]]
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert len(log.Scalars("train/value_loss")) == 13


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("klondike", {}),
        ("golf", {"network.policy": "mlp"}),
        ("fan_tan", {"self_play.opponents": ["random"], "ppo.skip_forced": True}),
    ],
)
def test_a_run_that_is_killed_and_interrupted_ends_like_an_unbroken_one(
    tmp_path, monkeypatch, game, changes
):
    config = tiny(game, 10, **changes)
    unbroken = outcome(train(config, tmp_path / "unbroken"))
    for update, stop, error, saved in (
        (2, die, SystemExit, []),
        (5, die, SystemExit, [3]),
        (8, lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt, [8]),
    ):
        with monkeypatch.context() as patch, pytest.raises(error):
            after_update(patch, update, stop)
            train(config, tmp_path / "broken", resume=True)
        latest = Run(tmp_path / "broken").checkpoints()[-1:]
        assert [int(path.stem) // ROLLOUT for path in latest] == saved
        with (tmp_path / "broken" / "curve.csv").open("a") as curve:
            curve.write("9")  # A row that was cut short.
    assert outcome(train(config, tmp_path / "broken", resume=True)) == unbroken
    assert outcome(train(config.replace(seed=1), tmp_path / "other"))[0] != unbroken[0]


@pytest.mark.slow
def test_ctrl_c_drops_the_update_under_way_and_loses_no_other(tmp_path, monkeypatch):
    config = tiny("golf", 7)
    unbroken = outcome(train(config, tmp_path / "unbroken"))
    descend, went_on = torch.optim.Adam.step, []

    def descend_and_press(optimizer):
        descend(optimizer)
        if len(Run(tmp_path / "broken").curve()) == 4:
            signal.raise_signal(signal.SIGINT)
            went_on.append(True)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(torch.optim.Adam, "step", descend_and_press)
        train(config, tmp_path / "broken")
    assert not went_on
    assert Run(tmp_path / "broken").latest().steps == unbroken[1][3]["steps"]
    assert outcome(train(config, tmp_path / "broken", resume=True)) == unbroken


@pytest.mark.slow
def test_ctrl_c_in_the_update_that_ends_a_period_keeps_the_log_of_actions(tmp_path, monkeypatch):
    config = tiny("fan_tan", 5)
    unbroken = outcome(train(config, tmp_path / "unbroken"))
    end_period = PpoTrainer._end_period

    def end_and_press(trainer):
        end_period(trainer)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PpoTrainer, "_end_period", end_and_press)
        train(config, tmp_path / "broken")
    assert Run(tmp_path / "broken").latest().steps == 2 * ROLLOUT
    assert outcome(train(config, tmp_path / "broken", resume=True)) == unbroken


def test_a_run_that_diverges_stops_at_its_last_good_checkpoint(tmp_path, monkeypatch):
    config = tiny("golf", 7)
    descend = torch.optim.Adam.step

    def descend_and_spoil(optimizer):
        descend(optimizer)
        if len(Run(tmp_path).curve()) == 5:  # The update that the next checkpoint would hold.
            for weights in optimizer.param_groups[0]["params"]:
                weights.data.fill_(np.nan)

    monkeypatch.setattr(torch.optim.Adam, "step", descend_and_spoil)
    with pytest.raises(InputError, match=r"diverged.*learning_rate") as error:
        train(config, tmp_path)
    kept = Run(tmp_path).latest()
    assert kept.steps == Run(tmp_path).curve()[2]["steps"]
    assert f"checkpoint of {kept.steps:,} steps" in str(error.value)
    assert all(np.isfinite(array).all() for array in kept.arrays.values())


def test_a_run_bounded_by_minutes_counts_the_time_of_earlier_sittings(tmp_path, monkeypatch):
    ticks = iter(range(0, 10**6, 20))
    monkeypatch.setattr("card_agents.learning.training.monotonic", lambda: next(ticks))
    assert train(tiny("golf", minutes=1), tmp_path).latest().steps == 3 * ROLLOUT
    longer = train(tiny("golf", minutes=2), tmp_path, resume=True)
    assert longer.latest().metadata == {"steps": 6 * ROLLOUT, "seconds": 120}
    for budget in ({"minutes": 1.5}, {"steps": 5 * ROLLOUT}):
        with pytest.raises(InputError, match="has already trained for"):
            train(tiny("golf").replace(**budget), tmp_path, resume=True)
    assert Run(tmp_path).config.minutes == 2


def test_a_refusal_leaves_a_run_as_it_was(tmp_path):
    train(tiny("golf"), tmp_path / "run")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="already holds a run"):
        train(tiny("golf"), tmp_path / "run")
    with pytest.raises(ValueError, match=r"options\.wrap = False.*True"):
        train(tiny("golf", 4, options={"wrap": True}), tmp_path / "run", resume=True)
    with pytest.raises(ValueError, match="is not empty"):
        train(tiny("golf"), tmp_path, resume=True)
    assert contents(tmp_path) == before


def test_a_run_has_one_trainer_at_a_time(tmp_path):
    with locked(tmp_path), pytest.raises(ValueError, match="another proc"):
        train(tiny("golf"), tmp_path, resume=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: pickle.dumps({"actor": 1}),
    ],
)
def test_a_damaged_checkpoint_is_named_and_the_one_before_it_still_serves(tmp_path, damage):
    run = train(tiny("golf", 4), tmp_path)
    whole, path = outcome(run), run.checkpoints()[-1]
    path.write_bytes(damage(path.read_bytes()))
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"{path.name} is damaged"):
        train(tiny("golf", 9), tmp_path, resume=True)
    assert contents(tmp_path) == before
    path.unlink()
    assert outcome(train(tiny("golf", 4), tmp_path, resume=True)) == whole


@pytest.mark.parametrize("weight", [np.nan, np.inf])
def test_weights_that_are_not_finite_are_not_written_or_played(tmp_path, monkeypatch, weight):
    path, arrays, metadata = train(tiny("golf"), tmp_path).latest()
    next(array for name, array in arrays.items() if name.startswith("actor.")).flat[0] = weight
    with pytest.raises(InputError, match="NaN or infinite"):
        checkpoint.write_checkpoint(path, arrays, metadata)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(checkpoint, "_not_finite", lambda arrays: None)
        checkpoint.write_checkpoint(path, arrays, metadata)
    with pytest.raises(InputError, match=r"actor\..* holds NaN or infinite"):
        card_agents.evaluate(tmp_path, "golf", 5)


def test_an_unknown_key_in_a_runs_config_is_named_when_it_plays(tmp_path):
    train(tiny("golf"), tmp_path)
    config = tmp_path / "config.toml"
    config.write_text(config.read_text().replace("[options]", "[option]"))
    with pytest.warns(UserWarning, match=r"config\.toml is ignored: unknown key 'option'"):
        card_agents.load(tmp_path, "golf")
    edited = config.read_text()
    with pytest.raises(InputError, match=r"config\.toml: unknown key 'option'"):
        train(tiny("golf"), tmp_path, resume=True)
    assert config.read_text() == edited


def test_a_failed_write_leaves_the_checkpoint_that_was_there(tmp_path, monkeypatch):
    path = tmp_path / "1.safetensors"
    checkpoint.write_checkpoint(path, {"a": np.arange(3)}, {})
    monkeypatch.setattr("os.fsync", lambda _: die())
    with pytest.raises(SystemExit):
        checkpoint.write_checkpoint(path, {"a": np.arange(5)}, {})
    assert checkpoint.read_checkpoint(path).arrays["a"].tolist() == [0, 1, 2]
    assert list(tmp_path.iterdir()) == [path]


def test_a_newer_checkpoint_is_refused_by_its_version(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "CHECKPOINT", checkpoint.CHECKPOINT._replace(version=2))
        checkpoint.write_checkpoint(tmp_path / "new", {}, {})
    with pytest.raises(ValueError, match="format_version 2"):
        checkpoint.read_checkpoint(tmp_path / "new")


def test_a_curve_carries_its_version_and_a_newer_one_is_refused(tmp_path):
    run = train(tiny("golf"), tmp_path)
    heading, *rows = (tmp_path / "curve.csv").read_text().splitlines()
    assert heading.endswith(",format_version") and all(row.endswith(",1") for row in rows)
    assert len(run.curve()) == len(rows) and "format_version" not in run.curve()[0]
    (tmp_path / "curve.csv").write_text(f"{heading}\n{rows[0][:-1]}2\n")
    with pytest.raises(ValueError, match=r"curve\.csv has format_version 2"):
        run.curve()
