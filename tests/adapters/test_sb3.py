import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import card_envs
from card_envs.games import GAMES
from tests.adapters.test_gymnasium import GOLF, IDS

pytestmark = pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")


@pytest.mark.parametrize("env_id", IDS)
def test_stable_baselines_checker_passes(env_id):
    env = gym.make(env_id)
    check_env(env)
    env.reset(seed=0)
    assert [type(value) for value in env.step(0)[1:4]] == [float, bool, bool]


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make(GOLF, illegal="raise"),
        lambda: make_vec_env(GOLF, 2, env_kwargs={"illegal": "raise"}),
        lambda: VecNormalize(card_envs.make_sb3("golf", 2, illegal="raise"), norm_obs=False),
        *[lambda game=game: card_envs.make_sb3(game, 2, illegal="raise") for game in GAMES],
    ],
)
def test_maskable_ppo_trains_and_never_plays_a_masked_action(make):
    model = MaskablePPO("MlpPolicy", make(), n_steps=64, n_epochs=1, seed=0).learn(128)
    assert model.num_timesteps == 128


def test_a_models_action_and_masked_evaluation_fit_the_environments():
    env = gym.make(GOLF, illegal="raise")
    model = MaskablePPO("MlpPolicy", env, seed=0)
    observation, info = env.reset(seed=0)
    action, _ = model.predict(observation, action_masks=info["action_mask"])
    assert action.ndim == 0
    assert not env.step(action)[4]["illegal"]
    mean, _ = evaluate_policy(model, card_envs.make_sb3("golf", 4, seed=0, illegal="raise"), 8)
    assert 0.3 < mean <= 1


@pytest.mark.parametrize(("max_steps", "truncated"), [(5, True), (1000, False)])
def test_an_ending_resets_in_the_same_step_and_says_how_it_ended(max_steps, truncated):
    vec = card_envs.make_sb3("golf", 1, seed=3, max_steps=max_steps)
    env = gym.make(GOLF, max_steps=max_steps)
    assert is_masking_supported(vec)
    earlier, done, total = vec.reset(), False, 0
    expected, _ = env.reset(seed=3)
    while not done:
        action = get_action_masks(vec).argmax(axis=1)
        observation, reward, (done,), (info,) = vec.step(action)
        assert np.array_equal(earlier[0], expected), "an array was reused"
        earlier, expected, total = observation, env.step(action[0])[0], total + reward[0]
    assert np.array_equal(info["terminal_observation"], expected)
    assert np.array_equal(observation[0], env.reset()[0])
    assert info["TimeLimit.truncated"] is truncated
    assert info["episode"]["r"] == pytest.approx(total)


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_masks_are_found_through_wrappers_and_by_index():
    vec = VecMonitor(card_envs.make_sb3("golf", 3, seed=0))
    vec.reset()
    assert np.array_equal(vec.env_method("action_masks", indices=2), get_action_masks(vec)[2:])
    assert not vec.has_attr("no_such_thing")


def test_a_seed_repeats_the_games():
    vec = card_envs.make_sb3("fan_tan", 3)
    vec.seed(4)
    first = vec.reset()
    assert not np.array_equal(vec.reset(), first)
    vec.seed(4)
    assert np.array_equal(vec.reset(), first)
