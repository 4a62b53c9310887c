import csv

import numpy as np
import pytest

import card_agents
from card_agents.bluffing import self_play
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
    assert Run(folder).config.steps == 2000
    with (folder / "exploitability.csv").open() as file:
        assert [row["kind"] for row in csv.DictReader(file)] == [r["kind"] for r in player.curve]


@pytest.mark.slow
def test_the_command_line_takes_the_folder(run_cli, folder):
    status, out, _ = run_cli("eval", "fifty_two", "--agent", str(folder), "--games", "9", "--json")
    assert status == 0 and "limit" in out
    status, _, err = run_cli("train", "fifty_two", "--out", str(folder), "--resume")
    assert status == 2 and "cannot be trained or resumed" in err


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


def test_rules_that_the_table_has_no_rows_for_are_refused(folder):
    with pytest.raises(InputError, match=r"learned with betting='limit'.*betting='coin'"):
        card_agents.load(folder, "fifty_two", betting="coin")
    with pytest.warns(UserWarning, match="trained with match_cap=8"):
        card_agents.load(folder, "fifty_two", match_cap=4)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("format_version = 1", "format_version = 2", "upgrade card-envs"),
        ("max_raises = 2", "max_raises = 1", "does not hold its config's table"),
    ],
)
def test_a_config_that_does_not_fit_is_named(folder, old, new, named):
    config = folder / "config.toml"
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(InputError, match=named):
        card_agents.load(folder, "fifty_two")
