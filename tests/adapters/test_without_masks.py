import warnings

import gymnasium
import numpy as np
import pytest

import card_agents
import card_envs
from card_envs import IllegalActionWarning, InputError, without_masks
from card_envs.adapters.no_masks import next_legal
from card_envs.games import GAMES
from tests.cases import id_of


def test_a_legal_action_stays_and_a_masked_one_plays_the_next():
    masks = np.tile([0, 1, 0, 1, 0], (5, 1))
    assert next_legal(np.arange(5), masks).tolist() == [1, 1, 3, 3, 1]
    with pytest.raises(InputError, match="action 5 is outside"):
        next_legal([5], masks[:1])


@pytest.mark.parametrize("game", GAMES)
def test_every_action_is_legal(game):
    single = without_masks(gymnasium.make(id_of(game), illegal="raise", max_episode_steps=30))
    vector = without_masks(
        gymnasium.make_vec(id_of(game), 4, illegal="raise", max_episode_steps=30)
    )
    endings = 0
    for env in (single, vector):
        env.reset(seed=0)
        env.action_space.seed(0)
        for _ in range(70):
            *_, terminated, truncated, info = env.step(env.action_space.sample())
            assert not np.any(info["illegal"])
            endings += np.sum(terminated | truncated)
            if env is single and (terminated or truncated):
                env.reset()
    assert endings >= 10


def test_a_function_of_observations_is_evaluated_as_it_was_trained():
    env = without_masks(gymnasium.make(id_of("golf")))
    env.reset(options={"deal": 1})
    earned, is_over = 0.0, False
    while not is_over:
        _, reward, is_over, *_ = env.step(20)
        earned += reward
    agent = without_masks(lambda observations: np.full(len(observations), 20))
    assert card_agents.evaluate(agent, "golf", 1).mean_return == pytest.approx(earned)


@pytest.mark.parametrize("name", ["DQN", "RecurrentPPO"])
def test_a_saved_maskless_model_is_evaluated_through_the_wrapper(name, tmp_path):
    contrib, sb3 = pytest.importorskip("sb3_contrib"), pytest.importorskip("stable_baselines3")
    env = without_masks(card_envs.make_sb3("golf", 4, seed=0, illegal="raise"))
    if name == "DQN":
        model = sb3.DQN("MlpPolicy", env, buffer_size=200, learning_starts=40, seed=0)
    else:
        small = {"n_steps": 16, "n_epochs": 1, "policy_kwargs": {"lstm_hidden_size": 8}}
        model = contrib.RecurrentPPO("MlpLstmPolicy", env, seed=0, **small)
    model.learn(64).save(tmp_path / "model")
    model = type(model).load(tmp_path / "model")
    with warnings.catch_warnings(action="error", category=IllegalActionWarning):
        result = card_agents.evaluate(model, "golf", 4)

    for number, expected in enumerate(result.returns[:, 0], start=1):
        single = without_masks(gymnasium.make(id_of("golf")))
        observation, state, earned = single.reset(options={"deal": number})[0], None, 0.0
        while not single.unwrapped.batch.finished[0]:
            action, state = model.predict(observation, state, deterministic=True)
            observation, reward, *_ = single.step(action)
            earned += reward
        assert earned == pytest.approx(expected)


def test_a_model_is_evaluated_on_observations_as_its_vec_normalize_scales_them():
    sb3 = pytest.importorskip("stable_baselines3")
    env = sb3.common.vec_env.VecNormalize(without_masks(card_envs.make_sb3("golf", 8, seed=0)))
    model = sb3.A2C("MlpPolicy", env, seed=0, device="cpu").learn(200)

    def returns(agent):
        return card_agents.evaluate(agent, "golf", 30).returns.tolist()

    def playing_on(scaled):
        return without_masks(lambda seen: model.predict(scaled(seen), deterministic=True)[0])

    assert returns(model) == returns(playing_on(env.normalize_obs)) != returns(playing_on(np.array))


def test_an_environment_that_gives_no_mask_is_refused():
    for env in (gymnasium.make("CartPole-v1"), gymnasium.make_vec("CartPole-v1", 2)):
        with pytest.raises(InputError, match="gives info"):
            without_masks(env).reset()
