"""A truncated game shows the moves that it would have had, so a masked learner can bootstrap."""

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from tests.cases import SOLITAIRES, id_of

KLONDIKE, GOLF = "card_envs/Klondike-v0", "card_envs/Golf-v0"


def cut_from_outside(env_id, seed, steps):
    """The highest legal action at each step, and the mask at a `TimeLimit`."""
    env, actions = gym.make(env_id, max_episode_steps=steps), []
    _, info = env.reset(seed=seed)
    for _ in range(steps):
        actions.append(info["action_mask"].nonzero()[0][-1])
        *_, truncated, info = env.step(actions[-1])
    assert truncated and info["action_mask"].any()
    return actions, info["action_mask"]


def test_klondike_has_four_moves_after_two_draws():
    env = gym.make(KLONDIKE, max_steps=2).unwrapped
    env.reset(seed=0)
    for _ in range(2):
        *_, truncated, info = env.step(env.legal_moves()["draw"])
    assert truncated and info["action_mask"].sum() == 4


@pytest.mark.parametrize("env_id", [*map(id_of, SOLITAIRES), "card_envs/FreeCellNoRepeat-v0"])
def test_a_single_environment_shows_them_and_plays_none(env_id):
    actions, mask = cut_from_outside(env_id, 1, 2)
    env = card_envs.MaskInObservation(gym.make(env_id, max_steps=2))
    env.reset(seed=1)
    seen, _, _, truncated, info = [env.step(action) for action in actions][-1]
    assert truncated
    for shown in (seen["action_mask"], info["action_mask"], env.unwrapped.action_masks()):
        assert np.array_equal(shown, mask)
    assert sorted(env.unwrapped.legal_moves().values()) == mask.nonzero()[0].tolist()
    with pytest.raises(card_envs.ResetNeededError, match="the game is over"):
        env.step(mask.argmax())


def test_a_batch_shows_them_and_plays_none():
    actions, mask = cut_from_outside(KLONDIKE, 0, 2)
    batch = card_envs.make_batch(KLONDIKE, 2, seed=[0, 0], autoreset=False, max_steps=2)
    batch.reset()
    for action in actions:
        step = batch.step([action, 0], where=np.array([True, False]))
    assert np.array_equal(step.action_mask[0], mask)
    step = batch.step([mask.argmax(), actions[0]])
    assert np.array_equal(step.action_mask[0], mask)
    assert batch.steps.tolist() == [2, 1]


@pytest.mark.parametrize("env_id", [KLONDIKE, GOLF])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_every_autoreset_mode_shows_them(env_id, mode):
    actions, masks = zip(*[cut_from_outside(env_id, seed, 2) for seed in (0, 1, 2)], strict=True)
    assert not all(mask[0] for mask in masks)
    envs = gym.make_vec(env_id, 3, autoreset_mode=mode, max_steps=2)
    envs = card_envs.VectorMaskInObservation(envs)
    envs.reset(seed=[0, 1, 2])
    seen, *_, info = [envs.step(joint) for joint in np.transpose(actions)][-1]
    if mode == "SameStep":
        assert np.array_equal(info["final_info"]["action_mask"], masks)
        assert np.array_equal([each["action_mask"] for each in info["final_obs"]], masks)
        return
    for shown in (seen["action_mask"], info["action_mask"], envs.unwrapped.action_masks()):
        assert np.array_equal(shown, masks)
    _, info = envs.reset(options={"reset_mask": np.array([True, False, False])})
    assert np.array_equal(info["action_mask"][1:], masks[1:])


def test_next_step_mode_allows_one_action_after_a_termination():
    envs = gym.make_vec(GOLF, 2)
    envs.reset(seed=0)
    terminated = np.zeros(2, bool)
    while not terminated.any():
        _, _, terminated, _, info = envs.step(envs.sample_actions())
    assert info["action_mask"][terminated.argmax()].nonzero()[0].tolist() == [0]


def test_stable_baselines_gets_them_beside_the_terminal_observation():
    actions, mask = cut_from_outside(KLONDIKE, 0, 2)
    vec = card_envs.make_sb3(KLONDIKE, seed=0, max_steps=2)
    vec.reset()
    (info,) = [vec.step(np.array([action])) for action in actions][-1][3]
    assert info["TimeLimit.truncated"]
    assert np.array_equal(info["action_mask"], mask)
