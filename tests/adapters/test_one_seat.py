import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_sb3

import card_agents
import card_envs
from tests.cases import TABLES, make

pytestmark = pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")


def lowest(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize("game", TABLES)
def test_the_checkers_pass(game):
    env = card_envs.make_one_seat(game)
    check_env(env, skip_render_check=True)
    check_for_sb3(env)
    assert env.reset(seed=0)[1]["action_mask"].any()


def test_the_seat_moves_on_with_each_game():
    env = card_envs.make_one_seat("fan_tan", num_players=3)
    seats = [env.reset(seed=None if game else 0)[1]["seat"] for game in range(6)]
    assert seats == [0, 1, 2, 0, 1, 2]


def test_the_learner_gets_its_own_reward_when_an_opponent_ends_the_game():
    env, ended_by_opponent = card_envs.make_one_seat("go_fish", lowest, num_players=2), 0
    for seed in range(40):
        _, info = env.reset(seed=seed)
        total, over = 0, False
        while not over:
            steps = env.batch.steps[0]
            observation, reward, over, _, info = env.step(info["action_mask"].argmax())
            total += reward
        ended_by_opponent += env.batch.steps[0] > steps + 1
        own, other = (len(env.position()["sets"][(info["seat"] + n) % 2]) for n in (0, 1))
        assert total == np.sign(own - other) / 2
        assert info["won"] == (own >= other)
        assert np.array_equal(observation, env.batch.observe(info["seat"])[0])
    assert ended_by_opponent


def test_chips_paid_before_the_learners_first_turn_reach_it():
    vec = card_envs.make_sb3("fan_tan", 4, seed=1, opponents=lowest)
    batch = card_envs.make_batch("fan_tan", 4, seed=1, autoreset=False)
    step, expected = batch.reset(), 0
    while not batch.finished.all():
        step = batch.step(step.action_mask.argmax(axis=1))
        expected = expected + step.rewards.diagonal()
    vec.reset()
    returns = {}
    while len(returns) < 4:
        *_, dones, infos = vec.step(vec.action_masks().argmax(axis=1))
        for index in np.flatnonzero(dones):
            returns.setdefault(index, infos[index]["episode"]["r"])
    assert [returns[index] for index in range(4)] == expected.tolist()


def test_opponents_act_in_batches():
    sizes = []
    vec = card_envs.make_sb3(
        "fan_tan", 64, opponents=lambda o, m: sizes.append(len(m)) or lowest(o, m)
    )
    vec.reset()
    vec.step(vec.action_masks().argmax(axis=1))
    assert sizes[-3:] == [64] * 3


@pytest.mark.parametrize(
    ("opponents", "message"),
    [
        (lambda: "heuristik", "did you mean 'heuristic'"),
        (lambda: 7, "an agent is a name"),
        (list, "empty"),
        (lambda: card_agents.load("random", "go_fish"), "plays go_fish, not fan_tan"),
        (
            lambda: card_agents.load("random", "fan_tan", num_players=3),
            "num_players=3.*num_players=4",
        ),
    ],
)
def test_an_opponent_that_cannot_play_is_refused(opponents, message):
    with pytest.raises((ValueError, TypeError), match=message):
        card_envs.make_one_seat("fan_tan", opponents())


@pytest.mark.parametrize("game", TABLES)
def test_the_learner_is_told_and_shown_what_its_seat_would_be_at_the_table(game):
    env, table = card_envs.make_one_seat(game, lowest), make(game)
    with pytest.raises(card_envs.ResetNeededError):
        env.information_state()
    for seed in (0, None):
        _, info = env.reset(seed=seed)
        seat, over = info["seat"], False
        while not over:  # A masked action, so that every seat plays its lowest legal one.
            _, _, over, _, info = env.step(info["action_mask"].argmin())
        table.reset(seed=seed)
        while table.legal_moves():
            table.step(min(table.legal_moves().values()))
        assert env.position() == table.position()
        assert env.information_state() == table.information_state(seat)
        assert env.picture("ansi") == table.picture("ansi", f"player_{seat}")
        assert env.information_state(1 - seat) == table.information_state(1 - seat)
        assert env.information_state() != env.information_state(1 - seat)
    assert copy.deepcopy(env).information_state() == env.information_state()
