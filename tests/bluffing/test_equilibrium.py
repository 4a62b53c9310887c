import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.bluffing import exploitability, self_play
from card_envs.games.fifty_two.actions import STAY

DUEL = {"num_players": 2, "max_hands": 1}
READINGS = [{}, {"declare": "sequential"}, {"betting": "limit", "match_cap": 8}]


def in_buckets(agent, **options):
    (row,) = exploitability(agent, "fifty_two", response_hands=0, **options)
    assert row["kind"] == "exact within buckets"
    return row["chips_a_hand"]


@pytest.mark.parametrize("players", range(2, 7))
def test_in_one_shot_guts_it_stays_as_often_as_theory_says(players):
    options = {"num_players": players, "max_draw": 0, "max_hands": 1, "wilds": ()}
    batch = card_envs.make_batch("fifty_two", 40_000, seed=0, **options)
    batch.reset()
    stays = card_agents.load("equilibrium", "fifty_two", **options).act(batch) == STAY
    assert stays.mean() == pytest.approx(1 - 2 ** (-1 / (players - 1)), abs=0.015)


@pytest.mark.parametrize("reading", READINGS, ids=str)
def test_it_is_all_but_unexploitable_and_loses_to_no_other_agent(reading):
    options = DUEL | reading
    assert -1e-9 < in_buckets("equilibrium", **options) < 0.005
    assert in_buckets("random", **options) > 0.1
    for rival in ("random", "heuristic", "tight", "loose", "never_bluff", "bluffer", "adaptive"):
        result = card_agents.evaluate(
            "equilibrium", "fifty_two", 20_000, opponents=rival, **options
        )
        assert result.summary()["mean_return_interval"][1] > 0, rival


def test_options_without_an_equilibrium_are_refused():
    with pytest.raises(ValueError, match="num_players=2, not 6"):
        card_agents.load("equilibrium", "fifty_two")


def test_a_trained_response_stays_below_the_exact_figure_and_finds_most_of_it():
    exact, bound = exploitability("tight", "fifty_two", response_hands=100_000, **DUEL)
    assert bound["kind"] == "lower bound"
    assert bound["chips_a_hand_low"] < exact["chips_a_hand"] < 2 * bound["chips_a_hand_high"]


def test_self_play_grows_less_exploitable():
    player = self_play(200_000, "fifty_two", response_hands=0, **DUEL, **READINGS[2])
    curve = np.array([row["chips_a_hand"] for row in player.curve])
    assert len(curve) == 6
    assert curve[-1] < curve[0] / 3
