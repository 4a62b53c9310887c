import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import card_envs
from card_envs.games import GAMES
from tests.cases import SOLITAIRES, id_of

pytestmark = pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")
IDS = [env_id for game in SOLITAIRES for env_id in GAMES[game].ids]
GOLF = "card_envs/Golf-v0"


@pytest.mark.slow
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_checker_passes(env_id):
    env = gym.make(env_id).unwrapped
    check_env(env, skip_render_check=env_id not in map(id_of, SOLITAIRES))
    assert env.observation_space.dtype == np.float32


def episodes(env_id, seed, count, **options):
    """The first episodes of one environment that always plays its lowest legal action."""
    env, found = gym.make(env_id, **options), []
    for number in range(count):
        observation, info = env.reset(seed=None if number else seed)
        rewards, over = [], False
        while not over:
            observation, reward, terminated, truncated, info = env.step(
                info["action_mask"].argmax()
            )
            rewards.append(reward)
            over = terminated or truncated
        found.append((len(rewards), pytest.approx(sum(rewards)), observation.tolist(), truncated))
    return found


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("game", SOLITAIRES)
def test_vector_episodes_and_their_statistics_are_those_of_single_environments(game, mode):
    envs = gym.make_vec(id_of(game), 3, autoreset_mode=mode, max_steps=45, illegal="raise")
    assert envs.metadata["autoreset_mode"] == mode
    envs = RecordEpisodeStatistics(envs)
    _, info = envs.reset(seed=[3, 4, 5])
    found = [[], [], []]
    while min(map(len, found)) < 3:
        observations, _, terminated, truncated, info = envs.step(info["action_mask"].argmax(1))
        assert all(f"_{key}" in info for key in info if not key.startswith("_"))
        ended = terminated | truncated
        for index in np.flatnonzero(ended):
            last = info["final_obs"] if mode == AutoresetMode.SAME_STEP else observations
            episode = info["episode"]["l"][index], info["episode"]["r"][index]
            found[index].append((*episode, last[index].tolist(), truncated[index]))
        if mode == AutoresetMode.DISABLED and ended.any():
            _, info = envs.reset(options={"reset_mask": ended})
    for seed, own in zip([3, 4, 5], found, strict=True):
        assert own[:3] == episodes(id_of(game), seed, 3, max_steps=45)


def ended_golf(**arguments):
    envs = gym.make_vec(GOLF, 2, max_episode_steps=1, illegal="raise", **arguments)
    envs.reset(seed=0)
    return envs, envs.step(envs.unwrapped.sample_actions())


def test_next_step_mode_allows_and_ignores_the_action_after_an_ending():
    envs, (*_, truncated, info) = ended_golf()
    assert truncated.all()
    _, rewards, _, truncated, info = envs.step(np.array([-5, 9999]))
    assert not (rewards.any() or truncated.any() or info["illegal"].any())


def test_same_step_mode_gives_the_final_info():
    _, (*_, info) = ended_golf(autoreset_mode="SameStep")
    assert info["_final_info"].all() and info["final_info"]["_won"].all()
    assert info["action_mask"].any(axis=1).all()


def test_disabled_mode_wants_a_reset_and_leaves_its_options_alone():
    envs, _ = ended_golf(autoreset_mode=AutoresetMode.DISABLED)
    options = {"reset_mask": np.array([True, False])}
    envs.reset(options=options)
    assert "reset_mask" in options
    with pytest.raises(card_envs.ResetNeededError, match="game 1 is over"):
        envs.step(envs.unwrapped.sample_actions())


def test_each_vector_environment_has_its_own_mode():
    first, _ = gym.make_vec(GOLF, 1), gym.make_vec(GOLF, 1, autoreset_mode="Disabled")
    assert first.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    with pytest.raises(ValueError, match="choose from NextStep"):
        gym.make_vec(GOLF, 1, autoreset_mode="never")


def test_a_vector_environment_reuses_no_array():
    envs = gym.make_vec(GOLF, 2)
    first, info = envs.reset(seed=0)
    kept = first.copy(), info["action_mask"].copy()
    envs.step(envs.unwrapped.sample_actions())
    assert np.array_equal(first, kept[0]) and np.array_equal(info["action_mask"], kept[1])


def test_the_wrappers_put_the_mask_into_the_observation():
    env = card_envs.MaskInObservation(gym.make(GOLF))
    observation, info = env.reset(seed=0)
    assert observation in env.observation_space
    assert np.array_equal(observation["action_mask"], info["action_mask"])
    envs = gym.make_vec(GOLF, 2, autoreset_mode="SameStep", max_steps=1)
    envs = card_envs.VectorMaskInObservation(envs)
    envs.reset(seed=0)
    observations, *_, info = envs.step(envs.unwrapped.sample_actions())
    assert observations in envs.observation_space
    assert info["final_obs"][1] in envs.single_observation_space


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("env_id", ["card_envs/FreeCellNoRepeat-v0", "card_envs/LaBelleLucie-v0"])
def test_a_copy_made_in_mid_game_plays_on_alike(env_id, clone):
    env = gym.make(env_id, illegal="raise")
    _, info = env.reset(seed=1)
    *_, info = env.step(info["action_mask"].argmax())
    twin, over = clone(env), False
    while not over:
        action = info["action_mask"].argmax()
        observation, _, terminated, truncated, info = env.step(action)
        assert np.array_equal(twin.step(action)[0], observation)
        over = terminated or truncated
    assert twin.unwrapped.information_state() == env.unwrapped.information_state()


@pytest.mark.parametrize("action", [53, -1, 2**70, 1.0, "3", None, True, [1, 2], np.array([[1]])])
def test_what_is_no_action_raises_even_when_lenient(action):
    env = gym.make(GOLF)
    env.reset(seed=0)
    with pytest.raises((ValueError, TypeError), match="action"):
        env.step(action)
    assert env.unwrapped.batch.steps == 0


def test_a_step_before_the_reset_or_after_the_end_raises():
    env = gym.make(GOLF, max_steps=1)
    with pytest.raises(gym.error.ResetNeeded, match="call reset"):
        env.step(0)
    env.reset(seed=0)
    env.step(np.array(52))
    with pytest.raises(ValueError, match="the game is over"):
        env.step(52)
