"""Stored runs of the methods `mmd` and `fictitious_play` play, but do not train."""

import math

import numpy as np
import pytest

import card_agents
from card_agents.games.fifty_two.spots import MOVES
from card_agents.games.fifty_two.table_policy import ANSWERS, table_shape
from card_agents.games.fifty_two.theory.probing import is_built_in
from card_agents.learning import load_config
from card_agents.runs.run import add_checkpoint, write_config
from card_agents.stored.fictitious_play import PickledSelfPlay
from card_agents.stored.mmd.inputs import input_size
from card_agents.stored.perceptron import shapes
from card_envs import make_batch
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import BET
from tests.learning.tiny import contents

BLUFF = "FiftyTwoBluff-v0"


def stored_run(folder, method):
    """Its player opens with a bet, whatever its cards."""
    config = load_config(BLUFF, method=method, steps=9)
    if method == "mmd":
        layers = shapes(input_size(config.options.players), config.tables["mmd"].width, MOVES)
        arrays = {f"actor.{name}": np.zeros(shape, np.float32) for name, shape in layers.items()}
        arrays["actor.last_bias"][BET] = 50
    else:
        arrays = {"table": np.eye(ANSWERS)[np.full(math.prod(table_shape(config.options)), -1)]}
    add_checkpoint(folder, arrays, 9, 1.0)
    write_config(folder, config)
    return folder


@pytest.mark.parametrize("method", ["mmd", "fictitious_play"])
def test_a_stored_run_plays_but_does_not_train(run_cli, tmp_path, method):
    agent = card_agents.load(stored_run(tmp_path, method), BLUFF)
    batch = make_batch(BLUFF, 8, seed=0)
    batch.reset()
    assert (agent.act(batch) == BET).all()
    assert is_built_in(agent)
    before = contents(tmp_path)
    status, _, err = run_cli("train", "fifty_two", "--out", str(tmp_path), "--resume")
    assert status == 2 and "--method fast_ppo" in err
    assert contents(tmp_path) == before


def test_a_pickled_table_can_still_be_saved(tmp_path):
    table = card_agents.load(stored_run(tmp_path / "old", "fictitious_play"), BLUFF)
    pickled = PickledSelfPlay("self-play", table.table, table.options, 0)
    pickled.curve = []
    pickled.save(tmp_path / "new")
    assert np.array_equal(card_agents.load(tmp_path / "new", BLUFF).table, table.table)


def test_rules_that_the_table_has_no_rows_for_are_refused(tmp_path):
    folder = stored_run(tmp_path, "fictitious_play")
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
def test_a_config_that_does_not_fit_is_named(tmp_path, old, new, named):
    config = stored_run(tmp_path, "fictitious_play") / "config.toml"
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(InputError, match=named):
        card_agents.load(tmp_path, "fifty_two")
