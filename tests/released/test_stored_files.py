"""Files that a release wrote still open, and mean what they meant. store.py wrote them."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import card_envs
from card_agents.learning import load_config, train
from tests.released.readings import config_of, of_run, play_single, reading, unpickled

STORED = Path(__file__).with_name("version_1")
EXPECTED = json.loads((STORED / "expected.json").read_text(encoding="utf-8"))
READINGS, COMMANDS = EXPECTED["readings"], EXPECTED["commands"]
# The stored log is of `bluffer`, whose figure was never exact.
CORRECTED = {"exact within buckets": "estimate for a stand-in"}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(Path("minari").resolve()))


def value_of(cell):
    try:
        return json.loads(cell)
    except ValueError:
        return cell


def content(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        if Path(path).suffix == ".json":
            return json.load(file)
        return [{key: value_of(cell) for key, cell in row.items()} for row in csv.DictReader(file)]


def assert_holds(new, old, where=""):
    """All of the old is in the new, which may have further keys and later versions.

    Intervals are worked out anew, and those of these tiny samples were too narrow.
    """
    if isinstance(old, dict):
        for key in old.keys() - {"versions", "format_version"}:
            assert key in new, f"{where}/{key}"
            if not key.endswith(("_interval", "_low", "_high")):
                assert_holds(new[key], old[key], f"{where}/{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for index, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{where}/{index}")
    else:
        expected = pytest.approx(old) if isinstance(old, float) else CORRECTED.get(old, old)
        assert new == expected, where


def write_again(run_cli, line, paths):
    assert paths
    for path in paths:
        Path(path).unlink()
    status, _, errors = run_cli(*line.split())
    assert status == 0, errors


def assert_written_again(run_cli, line, paths):
    write_again(run_cli, line, paths)
    for path in paths:
        assert_holds(content(path), content(STORED / path), path)


def outs(line):
    return [word.split()[0] for word in line.split("--out ")[1:]]


def checkpoints(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("checkpoints/*")}


@pytest.mark.parametrize("path", READINGS)
def test_a_file_gives_what_it_gave_the_release(path):
    assert reading(path) == READINGS[path]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["go_fish", "fan_tan", "fifty_two"])
def test_a_pickled_table_of_searchers_plays_on_legally(game):
    env = unpickled(f"pickles/one_seat/{game}-search.pkl.gz")
    seen = [each for each in play_single(env) if np.shape(each) == env.observation_space.shape]
    assert all(each in env.observation_space for each in seen)
    assert len({each.tobytes() for each in seen}) > 30


# runs/klondike is of the method `reinforce`, which only plays.
@pytest.mark.slow
@pytest.mark.parametrize("run", ["runs/go_fish", "runs/golf", "runs/golf_mlp"])
def test_a_run_goes_on_from_its_weights(run):
    curve, config = content(f"{run}/curve.csv"), config_of(run)
    steps = curve[-1]["steps"] + 1
    train(load_config(f"{run}/config.toml", steps=steps), run, resume=True)
    *kept, added = content(f"{run}/curve.csv")
    assert_holds(kept, curve)
    assert added["steps"] >= steps
    assert_holds(config_of(run), config | {"steps": steps})
    assert len(checkpoints(run)) == len(checkpoints(STORED / run)) + 1
    # One more update at the end of the annealing changes next to no move.
    # New weights change 6% of them or more.
    assert np.mean(np.array(of_run(run).split()) == READINGS[run].split()) > 0.98


@pytest.mark.parametrize("line", COMMANDS["sweeps"], ids=lambda line: outs(line)[0])
def test_a_finished_sweep_gives_its_results_from_its_folder(run_cli, line):
    (folder,) = outs(line)
    jobs = {path: path.stat().st_mtime_ns for path in Path(folder).rglob("result.json")}
    assert_written_again(run_cli, line, [f"{folder}/results.csv", f"{folder}/results.json"])
    assert jobs
    assert jobs == {path: path.stat().st_mtime_ns for path in jobs}


@pytest.mark.slow
def test_a_stopped_sweep_goes_on_from_its_checkpoint(run_cli):
    run = Path("sweeps/training/runs/default/seed-1")
    for path in (run / "result.json", max(checkpoints(run)), "sweeps/training/results.csv"):
        Path(path).unlink()
    before = checkpoints("sweeps")
    status, _, errors = run_cli(*COMMANDS["sweeps"][0].split())
    assert status == 0, errors
    # A checkpoint holds the time that it took, so one that was trained anew would differ.
    assert before.items() < checkpoints("sweeps").items()
    assert [row["steps"] for row in content(run / "curve.csv")] == [128, 256]
    (row,) = content("sweeps/training/results.csv")
    assert (row["seeds"], row["games"]) == (2, 40)


@pytest.mark.slow
@pytest.mark.parametrize("line", COMMANDS["results"][2:], ids=lambda line: outs(line)[0])
def test_an_evaluation_writes_the_figures_that_the_release_wrote(run_cli, line):
    assert_written_again(run_cli, line, outs(line))


def test_an_evaluation_with_a_newer_network_writes_all_else_as_the_release_did(run_cli):
    """Golf's `heuristic` comes first, and `learned` second."""
    line = COMMANDS["results"][0]
    write_again(run_cli, line, outs(line))
    new, old = (content(folder / "results/golf.json") for folder in (Path(), STORED))
    new["rows"], old["rows"] = (content(each / "results/golf.csv") for each in (Path(), STORED))
    for part in ("results", "by_deal", "rows"):
        assert_holds(new[part][0], old[part][0], part)
    for part in ("results", "by_deal", "rows", "leads"):
        assert new[part][-1].keys() >= old[part][-1].keys()


def test_an_evaluation_at_a_table_with_a_newer_network_describes_itself_as_it_did(run_cli):
    line = COMMANDS["results"][1]
    write_again(run_cli, line, outs(line))
    new, old = (content(each / "results/fan_tan.json") for each in (Path(), STORED))
    new_row, old_row = (content(each / "results/fan_tan.csv")[0] for each in (Path(), STORED))
    of_the_network = {"wins", "win_rate", "mean_return", "mean_steps", "by_deal"}
    for written, stored in ((new, old), (new_row, old_row)):
        assert written.keys() >= stored.keys()
        assert_holds(written, {key: stored[key] for key in stored.keys() - of_the_network})
    assert np.shape(new["by_deal"][0]["returns"]) == np.shape(old["by_deal"][0]["returns"])


def test_a_log_gives_the_report_that_the_release_wrote(run_cli):
    line = "bluff --from-log logs/bluffer --out reports/bluffer.json --out reports/bluffer.csv"
    assert_written_again(run_cli, line, outs(line))


@pytest.mark.slow
@pytest.mark.parametrize("path", [path for path in READINGS if path.startswith("records/")])
def test_saved_games_replay_and_take_further_ones(run_cli, path):
    (line,) = (line for line in COMMANDS["records"] if line.endswith(path))
    assert run_cli(*line.split())[0] == 0
    games, stored = reading(path), READINGS[path]
    assert games[: len(stored)] == stored
    # The further ones are on the same deals and in the same order. An agent's chance may differ.
    assert [game[:4] for game in games[len(stored) :]] == [game[:4] for game in stored]
    status, _, errors = run_cli("replay", path, "--no-grades", "--out", "games.html")
    assert status == 0, errors
    assert READINGS[path][0][3][0] in Path("games.html").read_text(encoding="utf-8")


def test_a_saved_model_trains_on():
    from sb3_contrib import MaskablePPO

    model = MaskablePPO.load("models/golf.zip", card_envs.make_sb3("golf", 8, seed=1), "cpu")
    before = model.policy.parameters_to_vector()
    model.learn(128, reset_num_timesteps=False)
    assert model.num_timesteps == 256 + 128
    assert 0 < np.abs(model.policy.parameters_to_vector() - before).max() < 0.05
