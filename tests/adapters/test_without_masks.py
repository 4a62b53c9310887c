import gymnasium
import numpy as np
import pytest

import card_agents
import card_envs
from card_envs import InputError, without_masks
from card_envs.adapters.no_masks import made_legal
from card_envs.games import GAMES
from tests.cases import id_of


def test_a_legal_action_stays_and_a_masked_one_plays_any_legal_one_alike():
    masks, random = np.tile([0, 1, 0, 1, 1], (3000, 1)), np.random.default_rng(0)
    assert (made_legal(np.full(3000, 3), masks, random) == 3).all()
    shares = np.bincount(made_legal(np.zeros(3000, int), masks, random)) / 3000
    assert shares == pytest.approx(masks[0] / 3, abs=0.03)
    with pytest.raises(InputError, match="action 5 is outside"):
        made_legal([5], masks[:1], random)


@pytest.mark.parametrize("game", ["golf", "fan_tan"])
@pytest.mark.parametrize("kind", ["single", "vector", "sync", "sb3"])
def test_the_stand_ins_follow_the_seed(kind, game):
    env = without_masks(
        {
            "single": lambda: gymnasium.make(id_of(game)),
            "vector": lambda: gymnasium.make_vec(id_of(game), 2),
            "sync": lambda: gymnasium.make_vec(id_of(game), 2, "sync"),
            "sb3": lambda: card_envs.make_sb3(game, 2),
        }[kind]()
    )

    def seen(seed):
        (env.seed(seed), env.reset()) if kind == "sb3" else env.reset(seed=seed)
        return [env.step(0 if kind == "single" else np.zeros(2, int))[0].tolist() for _ in range(9)]

    assert seen(0) == seen(0) != seen(1)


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


def test_a_function_of_observations_plays_its_best_legal_action():
    scores = np.random.default_rng(0).normal(size=53)
    agent = without_masks(lambda seen: np.tile(scores, (len(seen), 1)))
    by_hand = card_agents.evaluate(
        lambda _, masks: (masks * (scores + 9)).argmax(axis=1), "golf", 9
    )
    assert card_agents.evaluate(agent, "golf", 9).returns.tolist() == by_hand.returns.tolist()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (20, "chose the masked action 20"),
        (53, "outside the action space"),
        (np.zeros(52), "in the shape"),
        (np.full(53, np.nan), "hold NaN"),
    ],
)
def test_a_function_that_tells_no_legal_action_is_refused(reply, message):
    with pytest.raises(InputError, match=message):
        card_agents.evaluate(without_masks(lambda seen: np.array([reply] * len(seen))), "golf", 9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["DQN", "RecurrentPPO"])
def test_a_saved_maskless_model_is_evaluated_by_its_likeliest_legal_action(name, tmp_path):
    contrib, sb3 = pytest.importorskip("sb3_contrib"), pytest.importorskip("stable_baselines3")
    env = without_masks(card_envs.make_sb3("golf", 4, seed=0, illegal="raise"))
    if name == "DQN":
        model = sb3.DQN("MlpPolicy", env, buffer_size=200, learning_starts=40, seed=0)
    else:
        small = {"n_steps": 16, "n_epochs": 1, "policy_kwargs": {"lstm_hidden_size": 8}}
        model = contrib.RecurrentPPO("MlpLstmPolicy", env, seed=0, **small)
    model.learn(64).save(tmp_path / "model")
    loaded = type(model).load(tmp_path / "model")
    returns = card_agents.evaluate(loaded, "golf", 4).returns.tolist()
    assert returns == card_agents.evaluate(model, "golf", 4).returns.tolist()
    if name == "DQN":
        by_values = without_masks(lambda seen: model.q_net(model.policy.obs_to_tensor(seen)[0]))
        assert returns == card_agents.evaluate(by_values, "golf", 4).returns.tolist()


def test_a_model_is_evaluated_on_observations_as_its_vec_normalize_scales_them():
    sb3 = pytest.importorskip("stable_baselines3")
    env = sb3.common.vec_env.VecNormalize(without_masks(card_envs.make_sb3("golf", 8, seed=0)))
    model = sb3.A2C("MlpPolicy", env, seed=0, device="cpu").learn(200)

    def returns(agent):
        return card_agents.evaluate(agent, "golf", 30).returns.tolist()

    def playing_on(scaled):
        def logits(seen):
            inputs = model.policy.obs_to_tensor(scaled(seen))[0]
            return model.policy.get_distribution(inputs).distribution.logits

        return without_masks(logits)

    assert returns(model) == returns(playing_on(env.normalize_obs)) != returns(playing_on(np.array))


def test_an_environment_that_gives_no_mask_is_refused():
    for env in (gymnasium.make("CartPole-v1"), gymnasium.make_vec("CartPole-v1", 2)):
        with pytest.raises(InputError, match="gives info"):
            without_masks(env).reset()
