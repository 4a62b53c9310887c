import csv
import pickle

import numpy as np
import pytest

import card_agents
from card_agents.bluffing import self_play
from card_agents.games.fifty_two.theory.probing import is_built_in
from card_agents.learning import load_config, train
from card_agents.runs.run import Run
from card_envs import make_batch
from card_envs.errors import InputError
from tests.learning.tiny import contents

OPTIONS = {"num_players": 3, "betting": "limit", "max_hands": 5}


@pytest.fixture(scope="module")
def player():
    player = self_play(2000, "fifty_two", checks=0, match_cap=8, **OPTIONS)
    player.curve.append({"kind": "lower bound", "chips_a_game": 1.5})  # A real check is slow.
    return player


@pytest.fixture
def folder(player, tmp_path):
    player.save(tmp_path / "run")
    return tmp_path / "run"


@pytest.mark.slow
def test_the_folder_plays_as_the_agent_did_under_its_own_options(player, folder):
    loaded = card_agents.load(folder, "fifty_two")
    assert loaded.options == player.options
    batch = make_batch("fifty_two", 64, seed=0, **player.options.as_dict())
    batch.reset()
    for _ in range(4):
        batch.step(batch.sample_actions())
    assert np.array_equal(loaded.probabilities(batch), player.probabilities(batch))
    assert np.array_equal(
        pickle.loads(pickle.dumps(player)).probabilities(batch), loaded.probabilities(batch)
    )
    assert is_built_in(player) and is_built_in(loaded)
    with (folder / "exploitability.csv").open() as file:
        assert [row["kind"] for row in csv.DictReader(file)] == [r["kind"] for r in player.curve]


@pytest.mark.slow
def test_the_command_line_takes_the_folder(run_cli, folder):
    status, out, _ = run_cli("eval", "fifty_two", "--agent", str(folder), "--games", "9", "--json")
    assert status == 0 and "limit" in out
    longer = 2 * Run(folder).latest().steps
    resume = "--resume", "--steps", str(longer), "--games", "0"
    assert run_cli("train", "fifty_two", "--out", str(folder), *resume)[0] == 0
    assert Run(folder).latest().steps >= longer


@pytest.mark.slow
def test_the_saved_config_trains_the_same_network(folder, tmp_path):
    saved = Run(folder)
    again = train(saved.config, tmp_path / "again")
    np.testing.assert_equal(again.latest().arrays, saved.latest().arrays)
    assert list(again.series()) == list(saved.series())


@pytest.mark.slow
def test_hands_become_steps_and_each_check_comes_after_twice_as_many():
    # Each hand of this game is one decision for each of the two players.
    guts = {"num_players": 2, "betting": "coin", "max_draw": 0, "max_hands": 1}
    curve = self_play(4000, checks=3, response_hands=100, **guts).curve
    assert [row["training_hands"] for row in curve] == pytest.approx([1000, 2000, 4000], rel=0.1)
    assert all(row["training_steps"] == 2 * row["training_hands"] for row in curve)


@pytest.mark.slow
def test_nothing_is_overwritten(player, folder):
    before = contents(folder)
    with pytest.raises(InputError, match="is not empty"):
        player.save(folder)
    with pytest.raises(InputError, match="is a file"):
        player.save(folder / "config.toml")
    with pytest.raises(InputError, match="cannot go on with 'ppo'"):
        train(load_config("fifty_two"), folder, resume=True)
    assert contents(folder) == before
