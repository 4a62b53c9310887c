"""Chance follows Gymnasium's `Env`, in every adapter."""

import copy
import multiprocessing
import pickle
import sys

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from numpy.random import default_rng

import card_envs

GOLF = "card_envs/Golf-v0"
GYMNASIUM = {
    "single": lambda: gym.make(GOLF),
    "one seat": lambda: card_envs.make_one_seat("fan_tan", "random"),
    "vector": lambda: gym.make_vec(GOLF, 2),
}
EVERY_KIND = GYMNASIUM | {
    "aec": lambda: pettingzoo.make("aec", "card_envs/FanTan-v0"),
    "parallel": lambda: pettingzoo.make("parallel", "card_envs/FiftyTwo-v0"),
    "sb3": lambda: card_envs.make_sb3("golf", 2),
    "batch": lambda: card_envs.make_batch("golf", 2),
    "half-seeded batch": lambda: card_envs.make_batch("golf", 2, seed=[0, None]),
}
each_of_gymnasiums = pytest.mark.parametrize("make", GYMNASIUM.values(), ids=GYMNASIUM)
every_kind = pytest.mark.parametrize("make", EVERY_KIND.values(), ids=EVERY_KIND)


def last_position(env):
    batch = env if isinstance(env, card_envs.Batch) else env.unwrapped.batch
    return str(batch.position(batch.num_envs - 1))


def deal(env, **arguments):
    env.reset(**arguments)
    return last_position(env)


def deals(env):
    return [deal(env) for _ in range(4)]


@pytest.mark.slow
@every_kind
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_differ_only_if_made_before_the_first_reset(make, clone):
    env = make()
    assert len({deal(clone(env)) for _ in range(8)}) == 8
    env.reset()
    assert deals(clone(env)) == deals(env)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_forks_made_before_the_first_reset_differ():
    for make in EVERY_KIND.values():
        make().reset()  # So that no child has to compile.
    envs, fork = [make() for make in EVERY_KIND.values()], multiprocessing.get_context("fork")
    results = fork.Queue()
    fork.Process(target=lambda: results.put(list(map(deal, envs))), daemon=True).start()
    assert not set(results.get(timeout=60)) & set(map(deal, envs))


@pytest.mark.parametrize("make", [card_envs.make_one_seat, card_envs.make_sb3])
def test_copies_of_a_table_draw_their_own_opponents(make):
    env = make("fan_tan", opponents=["random", None])
    tables = []
    for twin in (copy.deepcopy(env), copy.deepcopy(env)):
        twin.reset()
        tables.append((twin._table._random.random(), twin._table._opponents[0].random.random()))
    assert not set(tables[0]) & set(tables[1])


@each_of_gymnasiums
def test_the_seed_of_an_unseeded_environment_repeats_its_games(make):
    env, twin = make(), make()
    first = deal(env)
    seed = env.np_random_seed
    assert deal(twin, seed=seed) == first
    assert deals(twin) == deals(env)
    assert env.np_random_seed == seed


@each_of_gymnasiums
def test_an_assigned_generator_decides_the_deals(make):
    fresh, used, other = make(), make(), make()
    used.reset(seed=3)
    fresh.np_random, used.np_random, other.np_random = map(default_rng, (1, 1, 2))
    found = deals(fresh)
    assert found == deals(used)
    assert len({*found, *deals(other)}) == 8
    assert used.np_random_seed == -1
    assert deal(used, seed=3) == deal(make(), seed=3)
    assert used.np_random_seed == 3


@pytest.mark.parametrize("kind", ["single", "vector"])
def test_the_state_of_an_assigned_generator_brings_its_deals_back(kind):
    env = GYMNASIUM[kind]()
    env.np_random = default_rng(1)
    env.reset()
    state, found = env.np_random.bit_generator.state, deals(env)
    env.np_random.bit_generator.state = state
    assert deals(env) == found


@each_of_gymnasiums
def test_drawing_from_a_seeded_generator_changes_no_deal(make):
    env, twin = make(), make()
    assert deal(env, seed=5) == deal(twin, seed=5)
    assert env.np_random.random() == default_rng(5).random()
    assert deals(env) == deals(twin)


def test_the_seat_moves_on_under_an_assigned_generator():
    env = card_envs.make_one_seat("fan_tan", num_players=3)
    env.np_random = default_rng(1)
    assert [env.reset()[1]["seat"] for _ in range(4)] == [0, 1, 2, 0]


def test_a_generator_assigned_in_mid_game_decides_the_automatic_deals():
    found = []
    for seed, generator in ((0, 1), (9, 1), (0, 2)):
        envs = gym.make_vec(GOLF, 2, autoreset_mode="SameStep", max_steps=1)
        envs.reset(seed=seed)
        envs.np_random = default_rng(generator)
        found.append(envs.step(envs.sample_actions())[0])
    assert np.array_equal(found[0], found[1]) and not np.array_equal(found[0], found[2])


def test_single_games_of_a_vector_environment_take_generators():
    envs, vec = gym.make_vec(GOLF, 2), card_envs.make_sb3("golf", 2)
    envs.set_attr("np_random", [default_rng(0), default_rng(1)])
    vec.set_attr("np_random", default_rng(1), indices=1)
    assert deals(envs) == deals(vec)
    assert envs.get_attr("np_random_seed") == (-1, -1)
