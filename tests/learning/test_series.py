"""A run's weights along its length: as agents, and as the start of another run."""

import pickle
import shutil
import signal

import numpy as np
import pytest

import card_agents
from card_agents.jobs.packed_runs import PackedRuns
from card_agents.learning import Run, train
from card_agents.runs.checkpoint import read_checkpoint
from card_agents.runs.seeds import seeds_by_config
from card_agents.runs.series import MOST_KEPT, thinned
from card_envs.errors import InputError
from tests.learning.test_run_loop import die
from tests.learning.tiny import ROLLOUT, contents, outcome, tiny, tiny_td


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tiny_td(), tmp_path_factory.mktemp("runs") / "a")


def weights(path):
    arrays = read_checkpoint(path).arrays
    return {name: each.tobytes() for name, each in arrays.items() if name.startswith("value.")}


def series_of(run):
    return {steps: weights(path) for steps, path in run.series().items()}


def network(name):
    return card_agents.load(name, "golf").value_function.network.weights.tobytes()


@pytest.mark.parametrize("longest_update", [1, 100, 10**7])
def test_the_series_stays_bounded_and_evenly_spread(longest_update):
    ends = np.random.default_rng(0).integers(1, longest_update + 1, 2000).cumsum().tolist()
    kept = []
    for steps in ends:
        kept = thinned([*kept, steps], steps)
        assert len(kept) <= MOST_KEPT and kept[0] == ends[0]
        assert np.diff([0, *kept, steps]).max() <= steps / 16 + longest_update
    assert kept == thinned(ends, ends[-1])


@pytest.mark.slow
def test_a_run_that_never_reaches_a_checkpoint_keeps_a_series_of_weights_alone(tmp_path):
    series = train(tiny("fan_tan", 3, ppo={"checkpoint_steps": 10**6}), tmp_path).series()
    assert list(series) == [ROLLOUT, 2 * ROLLOUT, 3 * ROLLOUT]
    arrays = read_checkpoint(series[ROLLOUT]).arrays
    assert {name.split(".")[0] for name in arrays} == {"actor", "critic"}


@pytest.mark.slow
def test_stops_and_kills_change_nothing_in_the_series(run, tmp_path, monkeypatch):
    def stop_at(place, call, stop, error):
        calls = iter(range(1, 1000))
        owner, name = place
        real = getattr(owner, name)
        with monkeypatch.context() as patch, pytest.raises(error):
            patch.setattr(owner, name, lambda *a: (next(calls) == call and stop()) or real(*a))
            train(tiny_td(), tmp_path, resume=True)
        assert max(Run(tmp_path).series()) == Run(tmp_path).latest().steps

    training = card_agents.learning.training
    report, save = (training.RunLoop, "report"), (training, "add_checkpoint")
    stop_at(report, 5, lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt)
    stop_at(save, 2, die, SystemExit)  # The series is written, and its checkpoint is not.
    beyond = max(tmp_path.glob("series/*"))
    assert int(beyond.stem) > Run(tmp_path).latest().steps
    stop_at(report, 3, die, SystemExit)
    assert not beyond.exists()
    assert series_of(train(tiny_td(), tmp_path, resume=True)) == series_of(run)
    assert 16 <= len(list(tmp_path.glob("series/*"))) <= MOST_KEPT


def test_a_name_with_steps_loads_the_nearest_weights(run, tmp_path, monkeypatch):
    steps = list(run.series())
    monkeypatch.chdir(run.folder.parent)
    first, fifth = network("a@0"), network(f"a@{steps[4]}")
    assert len({first, fifth, network("a")}) == 3 and network("a@1e9") == network("a")
    assert first == network(f"a@{steps[0]}")
    assert fifth == network(f"a/@{steps[4] + 9}") == network(run.folder / f"../a@{steps[4] - 9}")
    agent = pickle.loads(pickle.dumps(card_agents.load("a@0", "golf")))
    assert (agent.name, agent.value_function.network.weights.tobytes()) == ("a@0", first)
    with PackedRuns.pack(["a@0"], run.config.game).unpacked() as copies:
        assert network(copies["a@0"]) == first
    with pytest.raises(InputError, match="steps after @ in a@best must be a whole number"):
        network("a@best")

    for name in ("a", "a@0"):
        shutil.copytree(run.folder, tmp_path / name)
    assert network(tmp_path / "a@0") == network("a") and network(tmp_path / "a@0@0") == first


def test_a_run_without_a_series_offers_its_checkpoints(run, tmp_path):
    shutil.copytree(run.folder, tmp_path / "old", ignore=shutil.ignore_patterns("series"))
    old = Run(tmp_path / "old")
    assert list(old.series().values()) == old.checkpoints()
    assert network(tmp_path / "old@0") != network(old.folder)


def test_a_users_copy_of_a_checkpoint_is_no_checkpoint_and_is_never_deleted(run, tmp_path):
    shutil.copytree(run.folder, tmp_path / "a")
    copy = tmp_path / "a" / "checkpoints" / "0 (copy).safetensors"
    shutil.copy(run.checkpoints()[-1], copy)
    longer = train(tiny_td(steps=2 * run.config.steps), tmp_path / "a", resume=True)
    assert copy.exists() and copy not in longer.checkpoints()


def test_seeds_are_pooled_only_at_the_same_steps(run, tmp_path):
    other = train(tiny_td(seed=1), tmp_path / "b")
    names = [
        each.folder.with_name(each.folder.name + at)
        for at in ("@9000", "")
        for each in (run, other)
    ]
    names.append(run.folder.with_name("a@1e9"))
    assert list(seeds_by_config(dict(enumerate(names))).values()) == [[0, 1], [2, 3]]


def test_a_run_starts_with_anothers_weights_and_resumes_without_it(run, tmp_path):
    shutil.copytree(run.folder, tmp_path / "a")
    steps = list(run.series())[3]
    config = tiny_td(steps=500, start_from=tmp_path / f"a@{steps}", td={"learning_rate": 0})
    started = train(config, tmp_path / "b")
    assert weights(started.latest().path) == weights(run.series()[steps])
    assert started.latest().arrays["adam.rounds"] == len(started.curve())
    shutil.rmtree(tmp_path / "a")
    assert train(config.replace(steps=900), tmp_path / "b", resume=True).latest().steps >= 900
    with pytest.raises(InputError, match="started with start_from = None"):
        train(tiny_td(start_from=started.folder), run.folder, resume=True)


def test_ppo_starts_with_both_networks_and_plays_against_them(tmp_path):
    source = outcome(train(tiny("fan_tan"), tmp_path / "a"))[0]
    config = tiny("fan_tan", 1, seed=1, start_from=tmp_path / "a", ppo={"learning_rate": 0})
    arrays = outcome(train(config, tmp_path / "b"))[0]
    assert config.method_row.weights_in(arrays) == config.method_row.weights_in(source)
    assert arrays["pool.0.card_head"] == source["actor.card_head"]
    assert arrays["optimizer.0.step"] != source["optimizer.0.step"]


@pytest.mark.parametrize(
    ("config", "named"),
    [
        (tiny("klondike"), "it is for golf, not for klondike"),
        (tiny("golf"), "its method is 'td', not 'ppo'"),
        (tiny_td(td={"width": 64}), "another size.*td.width = 32, not 64"),
    ],
)
def test_weights_that_do_not_fit_are_refused_before_a_folder_is_made(run, tmp_path, config, named):
    with pytest.raises(InputError, match=named):
        train(config.replace(start_from=run.folder), tmp_path / "new")
    assert not list(tmp_path.iterdir())


def test_weights_for_another_layout_are_refused(tmp_path):
    train(tiny("fan_tan", 1), tmp_path / "a")
    before = contents(tmp_path)
    config = tiny("fan_tan", start_from=tmp_path / "a", options={"num_players": 3})
    with pytest.raises(InputError, match=r"cannot start from.*num_players=3"):
        train(config, tmp_path / "b")
    assert contents(tmp_path) == before
