import pickle

import gymnasium
import numpy as np
import pytest

import card_envs
from card_envs import DealOverError, InputError, ResetNeededError, make_batch
from tests.cases import SOLITAIRES, TABLES, id_of, make


def first_positions(batch):
    """Of the games that have just been dealt."""
    fresh = batch.records[batch.steps == 0]
    return {str(batch.game.notation.position(record)) for record in fresh}


def starts_met(batch, step, steps=250):
    met = first_positions(batch)
    for _ in range(steps):
        step(batch.sample_actions())
        met |= first_positions(batch)
    return met


def dealt(game, **how):
    env = make(game)
    env.reset(**how)
    return env


@pytest.mark.slow
@pytest.mark.parametrize("game", SOLITAIRES)
def test_every_new_game_is_from_the_pool_until_that_changes(game):
    later = dealt(game, seed=3)
    later.step(later.batch.sample_actions()[0])
    numbered, whole = dealt(game, options={"deal": 7}).position(), dealt(game, seed=4).position()
    batch = make_batch(game, 8, seed=0, max_steps=20, starts=[7, whole, later.position()])
    batch.reset()
    assert starts_met(batch, batch.step) == set(map(str, [numbered, whole, later.position()]))
    batch.set_starts([7])
    batch.step(batch.sample_actions())
    assert starts_met(batch, batch.step, 50) == {str(numbered)}
    batch.set_starts(None)
    assert len(starts_met(batch, batch.step, 50)) > 8


@pytest.mark.parametrize("game", TABLES)
def test_a_table_draws_its_deals_from_a_pool(game):
    deal = dealt(game, seed=1).unwrapped.position()
    batch = make_batch(game, 4, seed=0, starts=[deal])
    batch.reset()
    assert starts_met(batch, batch.step) == {str(deal)}


MAKERS = {
    "single": lambda **given: gymnasium.make(id_of("golf"), **given).unwrapped,
    "vector": lambda **given: gymnasium.make_vec(id_of("golf"), 4, **given),
    "sb3": lambda **given: card_envs.make_sb3("golf", 4, **given),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_every_adapter_takes_and_changes_a_pool(kind):
    if kind == "sb3":
        pytest.importorskip("stable_baselines3")
    env = MAKERS[kind](starts=np.array([7]))
    for number in (7, 8):
        env.reset()
        assert first_positions(env.batch) == {
            str(dealt("golf", options={"deal": number}).position())
        }
        env.env_method("set_starts", [8]) if kind == "sb3" else env.set_starts([8])


def test_the_draw_is_even_and_follows_the_seed_whatever_the_threads():
    draws = [
        make_batch("golf", 3000, seed=seed, starts=range(1, 4), num_threads=threads).reset()
        for seed, threads in ((0, 1), (0, 2), (1, 1))
    ]
    same, other = (np.array_equal(draws[0].observation, d.observation) for d in draws[1:])
    assert same and not other
    counts = np.unique(draws[0].observation, axis=0, return_counts=True)[1]
    assert counts == pytest.approx([1000] * 3, abs=100)


def test_a_pool_is_pickled_with_its_batch():
    batch = make_batch("golf", 4, seed=0, starts=[1, 2])
    batch.reset()
    twin = pickle.loads(pickle.dumps(batch))
    assert starts_met(twin, twin.step, 80) == starts_met(batch, batch.step, 80)


WON = {"columns": [], "foundations": [[r + suit for r in "A23456789TJQK"] for suit in "CDHS"]}


@pytest.mark.parametrize(
    ("pool", "error", "cause"),
    [
        ([], InputError, "a pool holds 1 to"),
        (range(1, 10**9), InputError, "a pool holds 1 to"),
        (7, TypeError, "starts is a list"),
        ([1, 0], InputError, "start 1 of the pool"),
        ([1, 2, WON | {"cells": ["AS"]}], InputError, "start 2 of the pool.*AS appears 2 times"),
        ([1, WON], DealOverError, "start 1 of the pool is over"),
    ],
)
def test_a_bad_pool_is_refused_and_the_old_one_stays(pool, error, cause):
    batch = make_batch("freecell", starts=[5])
    before = batch.reset().observation.copy()
    with pytest.raises(error, match=cause):
        batch.set_starts(pool)
    np.testing.assert_array_equal(batch.reset().observation, before)


@pytest.mark.parametrize("game", [*SOLITAIRES, *TABLES])
@pytest.mark.parametrize("rows", [[2], [1, 3], [0, 1, 2, 3]], ids=["one", "chosen", "all"])
def test_restore_changes_only_the_chosen_games(game, rows):
    batch, where = make_batch(game, 4, seed=0, copy=True), np.array([False, True, False, True])
    batch.reset()
    saved, earlier = batch.step(batch.sample_actions()), batch.snapshot()
    for _ in range(3):
        expected = batch.step(batch.sample_actions()).observation
    expected[where] = saved.observation[2 if len(rows) == 1 else where]
    np.testing.assert_array_equal(batch.restore(earlier[rows], where=where).observation, expected)


def test_restore_refuses_what_does_not_fit():
    source, where = make_batch("golf", 4), np.array([True, True, False, False])
    source.reset()
    with pytest.raises(InputError, match="holds 3 games, not 1 or 2 or 4"):
        source.restore(source.snapshot()[:3], where=where)
    with pytest.raises(ResetNeededError, match="must fill every game"):
        make_batch("golf", 4).restore(source.snapshot(), where=where)
