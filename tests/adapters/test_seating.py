"""Opponents with weights, and the info that says who sits where."""

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.errors import InputError

ID = "card_envs/GoFish-v0"


def test_the_seating_names_those_who_are_asked_in_each_game():
    asked = set()

    def opponent(number):
        def act(observations, masks):
            asked.add((int(env.unwrapped.batch.current().player[0]), number))
            return masks.argmax(axis=1)

        return act

    env = gym.make(ID, opponents=[*map(opponent, range(3))], opponent_weights=[1, 0, 1])
    for game in range(5):
        asked.clear()
        info, over = env.reset(seed=None if game else 0)[1], False
        while not over:
            _, _, over, _, info = env.step(info["action_mask"].argmax())
        assert asked | {(info["seat"], -1)} == set(enumerate(info["seating"]))


def test_opponents_are_drawn_by_their_weights():
    envs = gym.make_vec(ID, 1000, opponents=[None] * 3, opponent_weights=np.array([3, 0, 1]))
    seating = envs.reset(seed=0)[1]["seating"]
    shares = np.bincount(seating[seating >= 0]) / 3000
    assert shares == pytest.approx([0.75, 0, 0.25], abs=0.03) and not shares[1]
    envs.unwrapped.set_opponents([None, None], [0, 1])
    assert set(envs.step(envs.unwrapped.sample_actions())[4]["seating"].flat) == {-1, 1}


def test_an_ending_has_the_seating_of_the_game_that_ended():
    given = {"opponents": [None] * 9, "opponent_weights": [1] * 9}
    envs = gym.make_vec(ID, 4, autoreset_mode="SameStep", **given)
    info = envs.reset(seed=0)[1]
    while "final_info" not in info:
        before, info = info["seating"], envs.step(envs.unwrapped.sample_actions())[4]
    ended = info["_final_info"]
    assert np.array_equal(info["final_info"]["seating"][ended], before[ended])
    assert (info["seating"] != before).any(axis=1).tolist() == ended.tolist()

    vec = card_envs.make_sb3("go_fish", 1, seed=0, **given)
    vec.reset()
    first, ended = vec.reset_infos[0]["seating"], [False]
    while not ended[0]:
        _, _, ended, infos = vec.step(vec.action_masks().argmax(axis=1))
        assert np.array_equal(infos[0]["seating"], first)
    assert not np.array_equal(vec.reset_infos[0]["seating"], first)
    vec.set_opponents(None)
    assert set(vec.step(vec.action_masks().argmax(axis=1))[3][0]["seating"]) == {-1, 0}


@pytest.mark.parametrize("weights", [[1], [0, 0], [1, -1], [1, np.nan], [1, "2"], 2, "12", {0: 1}])
def test_weights_that_do_not_fit_are_refused(weights):
    with pytest.raises(InputError, match="opponent_weights must"):
        card_envs.make_one_seat("go_fish", [None, None], opponent_weights=weights)
