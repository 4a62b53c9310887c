"""No adapter drops its input in silence."""

import gymnasium as gym
import pettingzoo
import pytest

import card_envs

GOLF = "card_envs/Golf-v0"
KINDS = {
    "single": lambda: gym.make(GOLF),
    "vector": lambda: gym.make_vec(GOLF, 2),
    "one seat": lambda: card_envs.make_one_seat("fan_tan"),
    "aec": lambda: pettingzoo.make("aec", "card_envs/FanTan-v0"),
    "parallel": lambda: pettingzoo.make("parallel", "card_envs/FiftyTwo-v0"),
    "sb3": lambda: card_envs.make_sb3("golf", 2),
}


def reset(env, options):
    if hasattr(env, "set_options"):
        env.set_options([options] * env.num_envs)
        env.reset()
    else:
        env.reset(seed=0, options=options)


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_an_unknown_reset_option_is_named(make):
    with pytest.warns(UserWarning, match="ignores the unknown option 'Deal'.*mean 'deal'") as found:
        reset(make(), {"Deal": 1})
    assert found[0].filename == __file__
    with pytest.raises(TypeError, match="options are a dict, not list"):
        reset(make(), ["deal"])


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_an_assigned_render_mode_is_followed(make):
    env = make().unwrapped
    reset(env, {})
    env.render_mode = "svg"
    assert "<svg" in str(env.env_method("render") if hasattr(env, "env_method") else env.render())


def test_options_for_too_many_games_are_refused():
    with pytest.raises(card_envs.InputError, match="each of 2 games, not 3"):
        card_envs.make_sb3("golf", 2).set_options([{"deal": 1}] * 3)


def test_opponents_in_a_solitaire_get_a_warning():
    with pytest.warns(UserWarning, match="opponents are ignored"):
        card_envs.make_one_seat("golf", "random")
    with pytest.warns(UserWarning, match="opponents are ignored"):
        card_envs.make_sb3("golf").set_opponents("random")


@pytest.mark.parametrize("kind", ["vector", "sb3"])
def test_a_games_option_set_as_an_attribute_gets_a_warning(kind):
    with pytest.warns(UserWarning, match="'max_steps' changes no game"):
        KINDS[kind]().set_attr("max_steps", 5)


@pytest.mark.parametrize("name", ["frameskip", "autoreset"])
@pytest.mark.parametrize(
    "make",
    [
        lambda **given: gym.make("card_envs/Golf-v0", **given),
        lambda **given: gym.make_vec("card_envs/Golf-v0", **given),
        lambda **given: gym.make_vec("card_envs/GoFish-v0", **given),
        lambda **given: pettingzoo.make("aec", "card_envs/GoFish-v0", **given),
        lambda **given: pettingzoo.make("parallel", "card_envs/FiftyTwo-v0", **given),
        lambda **given: card_envs.make_one_seat("go_fish", **given),
        lambda **given: card_envs.make_sb3("golf", **given),
    ],
)
def test_an_unknown_keyword_is_a_type_error_in_pythons_words(make, name):
    with pytest.raises(TypeError, match=f"got an unexpected keyword argument '{name}'") as raised:
        make(**{name: 1})
    assert isinstance(raised.value, card_envs.InputError)
    assert f"unknown option '{name}'" in str(raised.value)
