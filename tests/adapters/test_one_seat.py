import copy

import gymnasium as gym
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
        while not over:  # A masked action, whose stand-in is the same at the table.
            _, _, over, _, info = env.step(info["action_mask"].argmin())
        table.reset(seed=seed)
        while table.legal_moves():
            mask = table.action_masks()
            table.step(
                mask.argmin() if table.agent_selection == f"player_{seat}" else mask.argmax()
            )
        assert env.position() == table.position()
        assert env.information_state() == table.information_state(seat)
        assert env.picture("ansi") == table.picture("ansi", f"player_{seat}")
        assert env.information_state(1 - seat) == table.information_state(1 - seat)
        assert env.information_state() != env.information_state(1 - seat)
    assert copy.deepcopy(env).information_state() == env.information_state()


def true_returns(games):
    """Go Fish between lowest-action players: each game's seat, its return, and whether it acted."""
    batch = card_envs.make_batch("go_fish", games, seed=0, autoreset=False, num_players=6)
    step, seats = batch.reset(), np.arange(games) % 6
    returns, acted = np.zeros(games), np.zeros(games, bool)
    while not batch.finished.all():
        acted |= (step.player == seats) & ~batch.finished
        step = batch.step(step.action_mask.argmax(axis=1))
        returns += step.rewards[np.arange(games), seats]
    assert 0 < (~acted).sum() < games and returns[~acted].any()
    return returns, acted


@pytest.mark.parametrize("mode", [*gym.vector.AutoresetMode, "sb3"])
def test_a_game_that_ends_before_the_learners_turn_is_an_episode_of_one_step(mode):
    expected, acted = true_returns(120)
    about = {"opponents": lowest, "num_players": 6, "illegal": "raise"}
    if mode == "sb3":
        envs = card_envs.make_sb3("go_fish", 120, seed=0, **about)
        envs.reset()
    else:
        envs = gym.make_vec("card_envs/GoFish-v0", 120, autoreset_mode=mode, **about)
        _, info = envs.reset(seed=0)
        assert np.array_equal(info["action_mask"], envs.action_masks()) and not info["won"].any()
    assert (envs.action_masks()[~acted].sum(axis=1) == 1).all()
    returns, lengths, live = np.zeros(120), np.zeros(120), np.ones(120, bool)
    while live.any():
        _, rewards, ended, *_ = envs.step(envs.action_masks().argmax(axis=1))
        returns, lengths, live = returns + rewards * live, lengths + live, live & ~ended
        if mode == gym.vector.AutoresetMode.DISABLED and ended.any():
            envs.reset(options={"reset_mask": ended})
    assert returns == pytest.approx(expected) and (lengths[~acted] == 1).all()


def test_a_single_environment_pays_such_a_game_at_its_one_legal_action():
    env = card_envs.make_one_seat("go_fish", lowest, num_players=6, illegal="raise")
    seed = next(seed for seed in range(99) if env.reset(seed=seed) and env.batch.finished[0])
    assert env.legal_moves() == {"wait": 0}
    assert card_agents.load("random", "go_fish", num_players=6).act(env) == 0
    with pytest.raises(card_envs.IllegalActionError):
        env.step(1)
    with pytest.raises(card_envs.InputError, match="outside the action space"):
        env.step(999)
    _, reward, terminated, truncated, info = env.step(0)
    batch = card_envs.make_batch("go_fish", seed=[seed], autoreset=False, num_players=6)
    step = batch.reset()
    while not batch.finished[0]:
        step = batch.step(step.action_mask.argmax(axis=1))
    assert (reward, info["won"]) == (step.rewards[0, 0], step.won[0, 0])
    assert terminated and not truncated and not info["action_mask"].any()
    with pytest.raises(card_envs.ResetNeededError):
        env.step(0)
