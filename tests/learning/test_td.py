"""A run of the method `td` has all that any run has."""

import gc
import json
import signal
import subprocess
import sys
import threading
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import card_agents
from card_agents.learning import train
from card_agents.learning.td.trainer import TdTrainer
from card_agents.networks.value.weights import named
from card_agents.runs.run import Run
from card_envs.errors import InputError
from tests.learning.test_run_loop import die
from tests.learning.tiny import outcome, tiny_td

EXTRAS = "torch stable_baselines3 sb3_contrib tensorboard scipy pyarrow matplotlib"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return outcome(train(tiny_td(), tmp_path_factory.mktemp("unbroken")))


@contextmanager
def after_round(number, happening):
    """Call `happening` with the trainer after so many rounds of this sitting."""
    play, played = TdTrainer.play_round, []

    def play_and_count(trainer, *arguments):
        played.append(play(trainer, *arguments))
        if len(played) == number:
            happening(trainer)
        return played[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TdTrainer, "play_round", play_and_count)
        yield played


def layers_of(trainer):
    return named(trainer.network.weights, trainer.model.inputs, trainer.network.blocks)


def press_ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


@pytest.mark.slow
def test_it_learns(tmp_path):
    train(tiny_td(steps=500_000, td={"games": 32, "checkpoint_steps": 10**6}), tmp_path / "run")
    train(tiny_td(steps=1, td={"learning_rate": 0}), tmp_path / "untrained")
    trained, untrained = (
        card_agents.evaluate(tmp_path / name, "golf", 1000, first_deal=10**9).mean_return
        for name in ("run", "untrained")
    )
    assert trained > max(untrained + 0.04, 0.78)  # They were 0.80 and 0.72.


def test_a_run_shows_progress_and_leaves_its_config_curve_log_and_checkpoints(tmp_path, capsys):
    config, saves = tiny_td(), []
    interval = config.tables["td"].checkpoint_steps
    with after_round(0, None) as rounds:
        run = train(
            config,
            tmp_path,
            progress=True,
            on_checkpoint=lambda: saves.append(Run(tmp_path).latest()),
        )
    curve = run.curve()
    steps = [int(row["steps"]) for row in curve]
    assert Run(tmp_path).config == config
    assert "torch" not in json.loads((tmp_path / "versions.json").read_text())
    assert steps == sorted(set(steps)) and steps[-2] < config.steps <= steps[-1]
    assert sum(row["games"] for row in curve) == sum(map(len, rounds))
    assert all(0 <= row["win_rate"] <= row["mean_return"] <= 1 and row["loss"] > 0 for row in curve)

    due = [min(n for n in steps if n >= end) for end in range(interval, config.steps, interval)]
    assert [save.steps for save in saves] == [*due, steps[-1]]
    assert sorted((tmp_path / "checkpoints").iterdir()) == [save.path for save in saves[-3:]]
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("rollout/loss")
    assert [event.step for event in log] == steps
    assert [event.value for event in log] == pytest.approx([row["loss"] for row in curve])
    bar = capsys.readouterr().err.split("\r")[-1]
    assert "100%" in bar and f"{steps[-1]:,} steps, win rate" in bar


@pytest.mark.slow
@pytest.mark.parametrize("threads", [2, 3])
def test_the_number_of_threads_changes_nothing(tmp_path, unbroken, threads, monkeypatch):
    play, playing = TdTrainer._play, set()

    def note_the_thread(*arguments):
        playing.add(threading.get_ident())
        play(*arguments)

    monkeypatch.setattr(TdTrainer, "_play", note_the_thread)
    assert outcome(train(tiny_td(threads=threads), tmp_path)) == unbroken
    assert len(playing) == threads


def test_another_seed_gives_other_games(tmp_path, unbroken):
    weights, curve = outcome(train(tiny_td(seed=1), tmp_path))
    assert weights != unbroken[0] and curve != unbroken[1]


def test_a_run_that_is_stopped_and_changes_its_threads_ends_like_an_unbroken_one(
    tmp_path, unbroken
):
    for threads, rounds in ((1, 5), (3, 71)):  # Before the first checkpoint, and after it.
        with after_round(rounds, lambda _: die()), pytest.raises(SystemExit):
            train(tiny_td(threads=threads), tmp_path, resume=True)
    run = Run(tmp_path)
    assert run.latest().steps < run.curve()[-1]["steps"]
    for threads, rounds in ((2, 10), (1, 11), (3, 12)):  # At each place in a period.
        with after_round(rounds, press_ctrl_c) as played, pytest.raises(KeyboardInterrupt):
            train(tiny_td(threads=threads), tmp_path, resume=True)
        assert len(played) == rounds
        assert run.latest().steps == run.curve()[-1]["steps"]
    assert outcome(train(tiny_td(threads=2), tmp_path, resume=True)) == unbroken


@pytest.mark.slow
def test_a_kill_in_the_middle_of_a_checkpoint_loses_only_that_one(tmp_path, unbroken):
    script = """
import os, sys
from card_agents.learning import load_config, train

def die_in_the_next_write():
    os.fsync = lambda file: (os.ftruncate(file, 100), os._exit(9))

train(load_config(sys.argv[1]), sys.argv[2], on_checkpoint=die_in_the_next_write)
"""
    file, folder = tmp_path / "td.toml", tmp_path / "run"
    file.write_text(tiny_td(threads=2).as_toml())
    assert subprocess.run([sys.executable, "-c", script, file, folder]).returncode == 9
    assert len(Run(folder).checkpoints()) == 1
    assert outcome(train(tiny_td(), folder, resume=True)) == unbroken


def test_tensorboard_drops_what_a_killed_run_logged_after_its_checkpoint(tmp_path, unbroken):
    with after_round(90, lambda _: die()), pytest.raises(SystemExit):
        train(tiny_td(), tmp_path)
    (first,) = (tmp_path / "tensorboard").iterdir()
    first.rename(first.with_name("events.out.tfevents.0"))  # Names tell the time only in seconds.
    train(tiny_td(), tmp_path, resume=True)
    log = EventAccumulator(str(first.parent)).Reload().Scalars("rollout/loss")
    assert [event.step for event in log] == [row["steps"] for row in unbroken[1]]


def test_a_budget_in_minutes_follows_the_clock_over_all_sittings(tmp_path, monkeypatch):
    ticks = iter(range(0, 10**6, 2))
    for module in ("training", "trainer"):
        monkeypatch.setattr(f"card_agents.learning.{module}.monotonic", lambda: next(ticks))
    for minutes in (1, 2):
        curve = train(tiny_td(minutes=minutes), tmp_path, resume=True).curve()
        assert curve[-2]["seconds"] < 60 * minutes <= curve[-1]["seconds"]
    assert all(np.diff([row["seconds"] for row in curve]) > 0)


@pytest.mark.slow
@pytest.mark.parametrize(("layer", "value"), [("hidden", np.nan), ("output", 3e38)])
def test_a_loss_that_is_not_finite_stops_the_run_at_its_last_good_checkpoint(
    tmp_path, unbroken, layer, value
):
    with (
        after_round(71, lambda trainer: layers_of(trainer)[layer].fill(value)),
        pytest.raises(InputError, match=r"no longer finite.*learning_rate") as error,
    ):
        train(tiny_td(), tmp_path)
    assert f"checkpoint of {Run(tmp_path).latest().steps:,} steps" in str(error.value)
    assert outcome(train(tiny_td(), tmp_path, resume=True)) == unbroken


def test_a_checkpoint_of_another_width_is_refused(tmp_path):
    train(tiny_td(steps=1), tmp_path)
    wider = tiny_td(td={"width": 64})
    (tmp_path / "config.toml").write_text(wider.as_toml())
    with pytest.raises(InputError, match="does not hold its config's network"):
        train(wider, tmp_path, resume=True)


def test_a_game_in_training_ends_at_the_lower_step_limit(tmp_path):
    for name in ("td", "options"):
        last = train(tiny_td(steps=1, **{name: {"max_steps": 3}}), tmp_path / name).curve()[-1]
        assert last["steps"] == 3 * last["games"]


@pytest.mark.slow
def test_memory_stays_flat(tmp_path):
    held = []

    def measure():
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])

    config = tiny_td(steps=120_000, threads=2, td={"games": 2, "checkpoint_steps": 25_000})
    train(config.replace(steps=1), tmp_path / "compiling")
    tracemalloc.start()
    try:
        train(config, tmp_path / "run", on_checkpoint=measure)
    finally:
        tracemalloc.stop()
    # Some 1,000 rounds lie between the two, so one small array kept of each would show.
    assert held[-1] - held[1] < 50_000


@pytest.mark.slow
def test_the_core_alone_trains_evaluates_and_loads_a_run(tmp_path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS.split()}))  # They can be neither imported nor found.
import card_agents, card_envs
from card_agents.cli import main

assert not main("train golf --method td --steps 3000 --games 50 --out run".split())
assert not main("train golf --steps 6000 --out run --resume".split())
assert not main("eval golf --agent run --games 50".split())
batch = card_envs.make_batch("golf", 4, seed=0, illegal="raise")
batch.reset()
batch.step(card_agents.load("run", "golf").act(batch))
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert Run(tmp_path / "run").latest().steps >= 6000
    assert not (tmp_path / "run" / "tensorboard").exists()
