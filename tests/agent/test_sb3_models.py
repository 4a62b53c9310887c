"""A Stable-Baselines3 model is scored by what it would do itself."""

import gymnasium
import numpy as np
import pytest

import card_agents
import card_envs

torch = pytest.importorskip("torch")
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO  # noqa: E402
from stable_baselines3 import A2C, DQN  # noqa: E402
from stable_baselines3.common.vec_env import (  # noqa: E402
    DummyVecEnv,
    SubprocVecEnv,
    VecFrameStack,
    VecNormalize,
)

pytestmark = pytest.mark.filterwarnings("error::card_envs.IllegalActionWarning")


def highest(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [A2C, DQN, QRDQN, RecurrentPPO])
def test_a_model_without_masks_plays_its_likeliest_legal_action(kind):
    env = card_envs.without_masks(card_envs.make_sb3("fan_tan", 2))
    settings = {"buffer_size": 8} if kind in (DQN, QRDQN) else {}
    model = kind("MlpLstmPolicy" if kind is RecurrentPPO else "MlpPolicy", env, **settings)
    heads = [each for name, each in model.policy.named_modules() if "target" not in name]
    size = env.action_space.n * getattr(model.policy, "n_quantiles", 1)
    (head,) = [each for each in heads if getattr(each, "out_features", 0) == size]
    with torch.no_grad():  # It likes the higher actions better, whatever it sees.
        head.weight.zero_()
        head.bias.copy_(torch.arange(size) % env.action_space.n)
    own, expected = (card_agents.evaluate(each, "fan_tan", 40) for each in (model, highest))
    assert np.array_equal(own.returns, expected.returns)


def test_a_model_that_cannot_tell_its_likeliest_legal_action_is_refused():
    class Stubborn:
        def predict(self, observations):
            return np.zeros(len(observations), int), None

    with pytest.raises(card_envs.IllegalActionError, match="cannot tell which legal one"):
        card_agents.evaluate(Stubborn(), "golf", 5)


def test_a_model_with_nan_weights_is_refused():
    model = DQN("MlpPolicy", card_envs.make_sb3("golf"), buffer_size=8)
    with torch.no_grad():
        next(model.policy.parameters())[0, 0] = torch.nan
    with pytest.raises(card_envs.InputError, match="not finite"):
        card_agents.evaluate(model, "golf", 5)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["golf", "fan_tan"])
@pytest.mark.parametrize("wrappers", ["stack", "saved stack", "scale stack", "stack scale"])
def test_a_model_is_played_through_its_wrappers(game, wrappers, tmp_path):
    env = card_envs.make_sb3(game, 3, seed=0)
    for word in wrappers.removeprefix("saved ").split():
        env = VecFrameStack(env, 3) if word == "stack" else VecNormalize(env)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=24, n_epochs=1).learn(24)
    if scaler := model.get_vec_normalize_env():
        scaler.training = False
    if "saved" in wrappers:
        model.save(tmp_path / "model")
        model = MaskablePPO.load(tmp_path / "model")
    predict, seen = model.predict, []

    def watched(observation, action_masks):
        seen.append(observation)
        return predict(observation, action_masks=action_masks)

    model.predict = watched
    agent, observations, endings = card_agents.load(model, game), env.reset(), 0
    for _ in range(60):
        actions = agent.act(env)
        assert np.allclose(seen[-1], observations, atol=1e-5)
        observations, _, done, _ = env.step(actions)
        endings += done.sum()
    assert endings


def test_a_model_that_was_loaded_without_its_scaling_is_refused(tmp_path):
    env = VecNormalize(card_envs.make_sb3("golf", 3, seed=0))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=24, n_epochs=1).learn(24)
    model.save(tmp_path / "model")
    with pytest.raises(card_envs.InputError, match="Load it with its VecNormalize"):
        card_agents.load(MaskablePPO.load(tmp_path / "model"), "golf")
    whole = MaskablePPO.load(tmp_path / "model", env=env)
    own, expected = (card_agents.evaluate(each, "golf", 9) for each in (whole, model))
    assert np.array_equal(own.returns, expected.returns)


def test_a_model_under_another_stack_is_refused():
    """Gymnasium's stack starts with copies of the first observation, and not with zeros."""
    stacked = gymnasium.wrappers.FrameStackObservation(gymnasium.make("card_envs/Golf-v0"), 3)
    model = A2C("MlpPolicy", gymnasium.wrappers.FlattenObservation(stacked))
    with pytest.raises(card_envs.InputError, match="not from a VecFrameStack"):
        card_agents.load(model, "golf")


class Counting:
    """Its memory must follow each game."""

    def start(self, setting):
        self.moves = np.zeros(setting.num_slots, int)

    def play(self, turn):
        self.moves[turn.slots] = np.where(turn.first, 0, self.moves[turn.slots] + 1)
        return np.where(self.moves[turn.slots] % 2, turn.masks.argmax(1), highest(None, turn.masks))


VECTORS = {
    "sync": gymnasium.vector.SyncVectorEnv,
    "async": lambda makers: gymnasium.vector.AsyncVectorEnv(makers, context="fork"),
    "dummy": lambda makers: VecNormalize(DummyVecEnv(makers)),
    "subprocesses": lambda makers: SubprocVecEnv(makers, "fork"),
}


@pytest.mark.slow
@pytest.mark.parametrize("env_id", ["card_envs/FreeCellNoRepeat-v0", "card_envs/FanTan-v0"])
@pytest.mark.parametrize("vector", VECTORS)
def test_act_plays_in_other_libraries_vectors_as_in_each_game_alone(vector, env_id):
    singles = [gymnasium.make(env_id) for _ in range(3)]
    for seed, single in enumerate(singles):
        single.reset(seed=seed)
    together = card_agents.load(Counting, env_id)
    alone = [card_agents.load(Counting, env_id) for _ in singles]
    envs = VECTORS[vector]([lambda: gymnasium.make(env_id)] * 3)
    if vector in ("sync", "async"):
        envs.reset(seed=0)
    else:
        envs.seed(0)
        envs.reset()
    for _ in range(4):
        expected = [agent.act(single) for agent, single in zip(alone, singles, strict=True)]
        actions = together.act(envs)
        assert actions.tolist() == expected
        envs.step(actions)
        for single, action in zip(singles, expected, strict=True):
            single.step(action)
    envs.close()


def test_act_refuses_another_librarys_games():
    envs = gymnasium.make_vec("CartPole-v1", 2, vectorization_mode="sync")
    with pytest.raises(TypeError, match="not SyncVectorEnv"):
        card_agents.load("random", "golf").act(envs)


@pytest.mark.parametrize(("action", "cause"), [(99, "outside the action space"), (0, "masked")])
def test_an_agents_wrong_action_is_refused_with_its_name(action, cause):
    def stubborn(observations, masks):
        return np.full(len(masks), action)

    with pytest.raises(card_envs.InputError, match=f"(?=.*stubborn).*{cause}"):
        card_agents.evaluate(stubborn, "golf", 9)
