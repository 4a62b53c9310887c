import pickle

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import A2C
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecMonitor, VecNormalize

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


@pytest.mark.slow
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


@pytest.mark.slow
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


def with_mask(game):
    return card_envs.MaskInObservation(gym.make(game))


WAYS_IN = {
    "stacked": lambda: VecFrameStack(card_envs.make_sb3("golf", 2), 2),
    "make_sb3": lambda: card_envs.make_sb3("golf", 2),
    "a table": lambda: card_envs.make_sb3("go_fish", 2),
    "an id": lambda: make_vec_env(GOLF, 2),
    "one seat": lambda: DummyVecEnv([lambda: card_envs.make_one_seat("go_fish")] * 2),
    "without masks": lambda: card_envs.without_masks(card_envs.make_sb3("golf", 2)),
    "a dict": lambda: make_vec_env(GOLF, 2, wrapper_class=card_envs.MaskInObservation),
}


def policy_for(env):
    is_dict = isinstance(env.observation_space, gym.spaces.Dict)
    return "MultiInputPolicy" if is_dict else "MlpPolicy"


def learner(env):
    return A2C(policy_for(env), env, n_steps=4, device="cpu")


def assert_trains_on_what_it_saw(model):
    seen = []
    model.policy.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    stored = model.learn(8).rollout_buffer.observations
    if not isinstance(stored, dict):
        stored, seen = {"": stored}, [{"": each} for each in seen]
    for key, values in stored.items():
        acted_on = np.stack([each[key] for each in seen], axis=1).reshape(8, -1)
        assert np.array_equal(values, acted_on) and (acted_on % 1).any()


def in_bytes(space):
    """As release 0.1 had it."""
    if isinstance(space, gym.spaces.Dict):
        return gym.spaces.Dict({key: in_bytes(part) for key, part in space.items()})
    return gym.spaces.Box(space.low.astype(np.int8), space.high.astype(np.int8), dtype=np.int8)


def with_int8_space(env):
    env.observation_space = in_bytes(env.observation_space)
    return env


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS_IN)
def test_the_rollout_buffer_holds_what_the_policy_acted_on(way):
    assert_trains_on_what_it_saw(learner(VecNormalize(WAYS_IN[way]())))


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS_IN)
def test_what_was_saved_with_int8_spaces_trains_on_whole_inputs(way, tmp_path):
    model, statistics, make = tmp_path / "model", tmp_path / "statistics", WAYS_IN[way]
    learner(old := VecNormalize(with_int8_space(make()))).save(model)
    old.save(statistics)
    assert A2C.load(model, make()).learn(8).num_timesteps == 8
    assert_trains_on_what_it_saw(A2C.load(model, VecNormalize.load(statistics, make())))
    assert_trains_on_what_it_saw(learner(VecNormalize.load(statistics, make())))
    loaded = A2C.load(model)
    with pytest.raises(ValueError, match="spaces do not match"):
        A2C.load(model, card_envs.make_sb3("fan_tan", 2))
    loaded.set_env(VecNormalize(make()))
    assert_trains_on_what_it_saw(loaded)


def test_an_int8_model_of_another_environment_is_refused_as_ever(tmp_path):
    card_envs.make_sb3("golf")
    env = make_vec_env("CartPole-v1")
    env.observation_space = floats = gym.spaces.Box(0, 1, (4,))
    learner(with_int8_space(env)).save(tmp_path / "model")
    env.observation_space = floats
    with pytest.raises(ValueError, match="spaces do not match"):
        A2C.load(tmp_path / "model", env)


@pytest.mark.parametrize("make", [gym.make, card_envs.make_one_seat, card_envs.make_sb3, with_mask])
def test_an_environment_that_was_pickled_with_int8_spaces_gives_whole_inputs(make):
    old = make(GOLF)
    with_int8_space(old.unwrapped)
    if make is with_mask:
        parts = {**in_bytes(old.observation_space), "observation": old.unwrapped.observation_space}
        old.observation_space = gym.spaces.Dict(parts)
    env = pickle.loads(pickle.dumps(old))
    vec = env if make is card_envs.make_sb3 else DummyVecEnv([lambda: env])
    model = A2C(policy_for(vec), VecNormalize(vec), n_steps=8, device="cpu")
    assert_trains_on_what_it_saw(model)
