"""Our vector environments beside `SyncVectorEnv` and `DummyVecEnv` over single environments."""

import functools
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import DummyVecEnv

import card_envs
from card_envs.render import Viewer

pytestmark = pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")
GOLF, SEEDS = "card_envs/Golf-v0", [3, 4, 5]
GAME_ATTRIBUTES = "observation_space", "action_space", "render_mode", "observation_layout"
GAME_METHODS = "action_masks", "legal_moves", "position", "picture", "render"


def outcome(call, env):
    """What a call returns, or the built-in kind of its error, and whether it warns."""
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            result = call(env)
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            kinds = AttributeError, IndexError, TypeError, ValueError
            result = next(kind for kind in kinds if isinstance(error, kind))
    return result, any(each.category is UserWarning for each in warned)


def agree(pair, call):
    ours, theirs = (outcome(call, env) for env in pair)
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)
    return ours[0]


def public_names(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def vector_pair(mode="NextStep", copy=True, **options):
    arguments = {"autoreset_mode": mode, "copy": copy}
    in_bytes = functools.partial(gym.wrappers.DtypeObservation, dtype=np.int8)
    theirs = gym.make_vec(GOLF, 3, "sync", arguments, [in_bytes], **options)
    return gym.make_vec(GOLF, 3, **arguments, **options), theirs


def sb3_pair(game=GOLF, games=3, **options):
    make = gym.make if game == GOLF else card_envs.make_one_seat
    theirs = DummyVecEnv([functools.partial(make, game, **options)] * games)
    ours = card_envs.make_sb3(game, games, **options)
    # One seed gives our games streams of their own, where theirs count up from it.
    assert ours.seed(SEEDS if games > 1 else SEEDS[0]) == theirs.seed(SEEDS[0])
    return ours, theirs


def test_the_vector_environment_has_the_sync_ones_attributes():
    pair = ours, theirs = vector_pair("SameStep", render_mode="ansi")
    assert public_names(theirs) - public_names(ours) == {"envs", "env_fns"}
    agree(pair, lambda envs: envs.reset(seed=SEEDS))
    for name in public_names(theirs) - {"envs", "env_fns", "np_random", "spec", "unwrapped"}:
        if not callable(getattr(theirs, name)):
            assert getattr(ours, name) == getattr(theirs, name), name
    agree(pair, lambda envs: (envs.close(), envs.close(), envs.closed))


def test_its_games_are_reached_as_the_sync_ones():
    pair = vector_pair(render_mode="ansi")
    agree(pair, lambda envs: envs.reset(seed=SEEDS))
    for name in (*GAME_ATTRIBUTES, *GAME_METHODS, "np_random_seed"):
        assert len(agree(pair, lambda envs, name=name: envs.get_attr(name))) == 3
    agree(pair, lambda envs: envs.render())
    agree(pair, lambda envs: envs.call("picture", "ansi", reveal=True))
    assert agree(pair, lambda envs: envs.call("level")) is AttributeError
    assert agree(pair, lambda envs: envs.set_attr("level", [1, 2])) is ValueError
    for values, expected in ((7, (7, 7, 7)), ([1, 2, 3], (1, 2, 3))):
        agree(pair, lambda envs, values=values: envs.set_attr("level", values))
        assert agree(pair, lambda envs: envs.get_attr("level")) == expected
    agree(pair, lambda envs: envs.reset(seed=[None, 9, None]))
    assert agree(pair, lambda envs: envs.np_random_seed) == (3, 9, 5)


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_steps_as_the_sync_one(mode, copy):
    pair = [card_envs.VectorMaskInObservation(e) for e in vector_pair(mode, copy, max_steps=5)]
    seen, _ = agree(pair, lambda envs: envs.reset(seed=SEEDS))
    history = []
    for turn in range(14):
        actions = seen["action_mask"].argmax(axis=1)
        steps = [envs.step(actions) for envs in pair]
        assert data_equivalence(steps[0][0], steps[1][0], exact=True)
        history.append([step[1:] for step in steps])
        seen, chosen = steps[0][0], steps[0][3].copy()
        if (chosen.any() and mode == AutoresetMode.DISABLED) or turn == 1:
            chosen[0] |= turn == 1
            seen = agree(pair, lambda envs, c=chosen: envs.reset(options={"reset_mask": c})[0])
    assert sum(ours[2].sum() for ours, _ in history) >= 6
    for ours, theirs in history:  # Only now, when a reused array would have been overwritten.
        assert data_equivalence(ours, theirs, exact=True)


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": [1, 2]},
        {"options": {"reset_mask": np.array([1, 0, 1])}},
        {"options": {"reset_mask": np.array([True])}},
    ],
)
def test_it_refuses_the_resets_that_the_sync_one_does(arguments):
    pair = vector_pair()
    agree(pair, lambda envs: envs.reset(seed=SEEDS))
    assert agree(pair, lambda envs: envs.reset(**arguments)) in (TypeError, ValueError)


def test_it_reads_a_time_limit_of_minus_one_as_none():
    assert gym.make_vec(GOLF, max_episode_steps=-1).batch.options.max_steps == 1000
    with pytest.raises(card_envs.InputError, match="max_episode_steps"):
        gym.make_vec(GOLF, max_episode_steps=0)


def test_the_vec_env_has_the_dummys_attributes():
    pair = ours, theirs = sb3_pair(render_mode="ansi")
    buffers = {"envs", "keys", "buf_obs", "buf_rews", "buf_dones", "buf_infos"}
    assert public_names(theirs) - public_names(ours) == buffers
    for name in public_names(theirs) - buffers - {"unwrapped"}:
        if not callable(getattr(theirs, name)):
            assert getattr(ours, name) == getattr(theirs, name), name
    agree(pair, lambda vec: (vec.close(), vec.close()))


@pytest.mark.parametrize("indices", [None, 1, -1, [2, 0], []])
def test_its_games_are_reached_as_the_dummys(indices):
    pair = sb3_pair(render_mode="ansi")
    agree(pair, lambda vec: vec.reset())
    for name in (*GAME_ATTRIBUTES, "np_random_seed"):
        agree(pair, lambda vec, name=name: vec.get_attr(name, indices))
    for name in GAME_METHODS:
        agree(pair, lambda vec, name=name: vec.env_method(name, indices=indices))
        agree(pair, lambda vec, name=name: [each() for each in vec.get_attr(name, indices)])
    agree(pair, lambda vec: vec.env_method("picture", "ansi", indices=indices, reveal=True))
    agree(pair, lambda vec: vec.set_attr("level", 7, indices))
    agree(pair, lambda vec: vec.get_attr("level", indices))
    for name in ("level", "legal_moves", "spec", "no_such_thing"):
        agree(pair, lambda vec, name=name: vec.has_attr(name))
    assert agree(pair, lambda vec: vec.env_method("no_such_thing")) is AttributeError
    assert agree(pair, lambda vec: vec.get_attr("render_mode", 3)) is IndexError


@pytest.mark.parametrize("render_mode", [None, "ansi", "svg", "rgb_array"])
def test_it_renders_as_the_dummy(render_mode):
    pair = sb3_pair(render_mode=render_mode)
    agree(pair, lambda vec: vec.reset())
    agree(pair, lambda vec: vec.get_images())
    for mode in (None, "ansi", "rgb_array"):
        agree(pair, lambda vec, mode=mode: vec.render(mode))


def test_a_window_follows_the_first_game_from_its_deal(monkeypatch):
    shown = []
    monkeypatch.setattr(Viewer, "render", lambda _, game, state, seat: shown.append(state.steps))
    vec = card_envs.make_sb3(GOLF, 3, seed=0, render_mode="human")
    envs = gym.make_vec(GOLF, 3, render_mode="human")
    vec.reset(), envs.reset(seed=0)
    vec.step(np.full(3, 52)), envs.step(np.full(3, 52))
    assert (vec.render(), envs.render()) == (None, (None, None, None))
    assert shown == [0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("game", "games", "options"), [(GOLF, 3, {"max_steps": 38}), ("fan_tan", 1, {})]
)
def test_it_steps_as_the_dummy(game, games, options):
    pair = ours, _ = sb3_pair(game, games, **options)
    agree(pair, lambda vec: vec.reset())
    endings = 0
    for turn in range(90):
        agree(pair, lambda vec: vec.reset_infos)
        masks = ours.action_masks()
        actions = masks.argmax(axis=1) if turn % 9 else masks.argmin(axis=1)
        steps = [vec.step(actions) for vec in pair]
        for info in np.array(steps[0][3])[steps[0][2]]:
            del info["episode"], info["is_success"]
            endings += 1
        for info, ended in zip(steps[1][3], steps[1][2], strict=True):
            # Ours has these keys only where they have something to tell.
            if not ended:
                assert not info.pop("won")
            if not info["illegal"]:
                del info["illegal"]
        assert data_equivalence(*steps, exact=True)
    assert endings >= 3


def test_it_takes_options_and_seeds_as_the_dummy():
    pair = ours, _ = sb3_pair()
    for options in ([{"deal": 1}, {}, {"deal": 2}], {"deal": 3}, None):
        agree(pair, lambda vec, options=options: vec.set_options(options))
        agree(pair, lambda vec: (vec.reset(), vec.reset()))
    seed = ours.seed()[0]
    first = ours.reset()
    assert ours.seed(seed) == [seed] * 3
    assert np.array_equal(ours.reset(), first)
