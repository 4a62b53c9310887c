"""Our wrappers hide nothing, and TorchRL takes the environments with and without them."""

import copy

import gymnasium as gym
import numpy as np
import pytest

from card_envs import MaskInObservation, VectorMaskInObservation, without_masks

pytestmark = pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")
GOLF = "card_envs/Golf-v0"


def bare(env):
    return env


@pytest.mark.parametrize("wrap", [without_masks, MaskInObservation])
def test_a_wrapper_shows_what_its_environment_has(wrap):
    env = wrap(gym.make(GOLF, max_episode_steps=9))
    env.reset(seed=0)
    assert copy.deepcopy(env).legal_moves() == env.unwrapped.legal_moves()
    assert not hasattr(env, "level")
    env.unwrapped.level = 1
    env.set_wrapper_attr("level", 2)
    assert env.level == env.unwrapped.level == 2


@pytest.mark.parametrize("wrap", [without_masks, VectorMaskInObservation])
def test_a_vector_wrapper_shows_what_its_environment_has(wrap):
    inner = gym.make_vec(GOLF, 2, autoreset_mode="SameStep")
    envs = wrap(gym.wrappers.vector.ClipReward(inner, 0, 1))
    envs.reset(seed=0)
    assert envs.autoreset_mode == inner.autoreset_mode
    assert copy.deepcopy(envs).call("legal_moves") == inner.call("legal_moves")
    assert np.array_equal(envs.action_masks(), inner.action_masks())


@pytest.mark.slow
@pytest.mark.parametrize("env_id", [GOLF, "card_envs/GoFish-v0"])
def test_torchrl_makes_an_environment_by_its_id(env_id):
    env = pytest.importorskip("torchrl.envs").GymEnv(env_id)
    assert len(env.rollout(5, break_when_any_done=False)) == 5


@pytest.mark.slow
@pytest.mark.parametrize("wrap", [without_masks, MaskInObservation])
def test_torchrl_rolls_out_a_wrapped_environment(wrap):
    env = pytest.importorskip("torchrl.envs").GymWrapper(wrap(gym.make(GOLF, max_steps=3)))
    assert env.rollout(7, break_when_any_done=False)["next", "truncated"].sum() == 2


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
@pytest.mark.parametrize("wrap", [bare, without_masks, VectorMaskInObservation])
def test_torchrl_rolls_out_the_vector_environment(wrap, mode):
    envs = wrap(gym.make_vec(GOLF, 2, autoreset_mode=mode, max_steps=3))
    env = pytest.importorskip("torchrl.envs").GymWrapper(envs)
    rollout = env.rollout(7, break_when_any_done=False)
    assert rollout["next", "truncated"][..., 0].tolist() == [[False, False, True] * 2 + [False]] * 2
    if wrap is VectorMaskInObservation:
        last = rollout["next", "observation"][:, 2]
        assert last.any() and (last != rollout["observation"][:, 3]).any()
        assert rollout["next", "action_mask"][:, 2].any(dim=1).all()
