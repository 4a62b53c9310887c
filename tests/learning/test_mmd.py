import signal

import numpy as np
import pytest
import torch

import card_agents
from card_agents.games.fifty_two.spots import read_spots
from card_agents.learning import load_config, train
from card_agents.learning.mmd.returns import Played, importance_weights, retrace
from card_agents.runs.run import Run
from card_envs import make_batch
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import STAY
from tests.learning.tiny import outcome


def tiny(**changes):
    settings = {"tables": 8, "width": 8, "value_width": 8, "checkpoint_steps": 1000}
    return load_config("fifty_two", method="mmd", steps=2000, mmd=settings).replace(**changes)


@pytest.mark.slow
def test_it_learns_the_threshold_of_guts(tmp_path):
    """With three players the best 1 - 2^(-1/2) of the hands stay: those from 0.707 up."""
    guts = {"num_players": 3, "betting": "coin", "max_draw": 0, "max_hands": 1}
    settings = {"tables": 256, "width": 16, "value_width": 16, "batch_size": 256}
    settings |= {"learning_rate": 0.01, "magnet_rate": 0.2}
    run = train(
        tiny(options=guts, steps=100_000, mmd=settings | {"checkpoint_steps": 10**6}), tmp_path
    )
    agent = card_agents.load(run.folder, "fifty_two")
    batch = make_batch("fifty_two", 2000, seed=0, **agent.options.as_dict())
    step = batch.reset()
    percentiles = read_spots(step.observation, step.action_mask, agent.options).percentile
    stays = agent.probabilities(batch)[:, STAY]
    assert stays[percentiles < 0.6].mean() < 0.05
    assert stays[percentiles > 0.8].mean() > 0.95


def test_returns_go_to_their_seats_and_exploration_is_undone():
    """At one table of three, seat 2 makes move 1 by exploring, and then seat 0 makes move 0."""
    unused, policy = np.zeros((2, 1), np.float32), np.array([[1, 0], [1, 0]], np.float32)
    tables, seats, moves = np.array([0, 0]), np.array([2, 0]), np.array([1, 0])
    ratios, is_draw = np.array([0, 1], np.float32), np.zeros(2, bool)
    played = Played(tables, seats, unused, unused, unused, is_draw, policy, moves, ratios)
    values = np.zeros((2, 2, 3), np.float32)
    values[0, 0] = 7, -3, -4  # The move that seat 2 would have made, to seats 2, 0 and 1.
    returns, targets = np.array([[4.0, -1.0, -3.0]]), np.empty((2, 3), np.float32)
    retrace(played, values, 1.0, returns, targets)
    assert targets.tolist() == [[-3, 4, -1], [4, -1, -3]]
    assert returns.tolist() == [[-3, -4, 7]]
    importance_weights(played, np.ones((1, 3)), weights := np.empty(2, np.float32))
    assert weights.tolist() == [1, 0]


@pytest.mark.slow
def test_a_run_that_ctrl_c_stops_in_an_update_ends_like_an_unbroken_one(tmp_path, monkeypatch):
    config = tiny(options={"session_games": 2, "wilds": "dealer"})
    unbroken = outcome(train(config, tmp_path / "unbroken"))
    descend = torch.optim.Adam.step

    def descend_and_press(optimizer):
        descend(optimizer)
        if len(Run(tmp_path / "broken").curve()) == 1:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(torch.optim.Adam, "step", descend_and_press)
        train(config, tmp_path / "broken")
    assert Run(tmp_path / "broken").latest().steps == unbroken[1][0]["steps"]
    assert outcome(train(config, tmp_path / "broken", resume=True)) == unbroken
    assert outcome(train(config.replace(seed=1), tmp_path / "other"))[0] != unbroken[0]


def test_another_game_is_refused():
    with pytest.raises(InputError, match="'mmd' is for fifty_two, not go_fish"):
        load_config("go_fish", method="mmd")
