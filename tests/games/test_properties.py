"""What must hold in every game, under every option."""

import json
import random

import numpy as np
import pytest

import card_envs
from card_envs.games import GAMES
from card_envs.testing import check_options
from tests.cases import SOLITAIRES, cases, model_of
from tests.models.solitaire import DECK

STEPS = 400


def eager(moves, rng):
    """Mostly a move home if there is one, which takes random play deep into a game."""
    home = [move for move in moves if move.endswith("-F")]
    return rng.choice(sorted(home if home and rng.random() < 0.7 else moves))


def follow_model(game, options, steps):
    module, rng = model_of(game), random.Random(1)
    batch = card_envs.make_batch(game, seed=1, autoreset=False, illegal="raise", **options)
    settled = batch.options.as_dict()
    low, high = batch.observation_layout.bounds()
    while steps > 0:
        deal = module.random_deal(settled, rng)
        try:
            step = batch.reset(deals=[deal])
        except card_envs.DealOverError:
            continue
        model, returns = module.Model(deal, settled, batch.position(0)), 0
        position = batch.position(0)
        while True:
            moves = batch.legal_moves(0)
            assert json.loads(json.dumps(position)) == position
            assert sorted(module.cards(position)) == sorted(DECK)
            assert {key: position[key] for key in model.position()} == model.position()
            assert ((low <= step.observation) & (step.observation <= high)).all()
            assert sorted(moves.values()) == step.action_mask[0].nonzero()[0].tolist()
            assert step.terminated[0] == (not model.legal_moves())
            out_of_steps = batch.steps[0] == settled.get("max_steps")
            assert step.truncated[0] == (out_of_steps and not step.terminated[0])
            assert set(moves) == model.legal_moves()
            if step.terminated[0] or step.truncated[0]:
                break
            assert step.player[0] == model.player
            if (steps := steps - 1) < -STEPS // 2:
                return
            move = eager(moves, rng)
            step = batch.step([moves[move]])
            before, position = position, batch.position(0)
            model.play(move, json.loads(json.dumps(position)))  # A copy, which it may keep.
            returns = returns + step.rewards[0]
            assert returns == pytest.approx(model.returns(), rel=1e-9, abs=1e-9)
            assert move == "draw" or position != before
        if not batch.game.solitaire:
            assert abs(returns.sum()) <= 1e-9 * max(1, np.abs(returns).max())
        elif step.terminated[0]:
            assert step.won[0] == (model.returns() == [1.0])


@pytest.mark.parametrize(("game", "options"), cases(later_marks=pytest.mark.slow))
def test_the_engine_plays_like_the_plain_model(game, options):
    follow_model(game, options, STEPS)


@pytest.mark.parametrize(("game", "options"), cases(later_marks=pytest.mark.slow))
def test_the_shared_properties_hold(game, options):
    check_options(GAMES[game], options)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases())
def test_a_resampled_game_holds_every_card_once(game, options):
    batch = card_envs.make_batch(game, 16, seed=2, **options)
    batch.reset()
    for turn in range(150):
        batch.step(batch.sample_actions())
        batch.resample_hidden(turn % batch.num_players, turn)
        assert sorted(model_of(game).cards(batch.position(turn % 16))) == sorted(DECK)


def resampled_and_real(game, **options):
    """For each game and its resampled copy: the steps until they differ or end, and both then."""
    real, guess = (
        card_envs.make_batch(game, 8, seed=0, autoreset=False, **options) for _ in range(2)
    )
    real.reset()
    guess.restore(real.snapshot())
    guess.resample_hidden(0, 0)
    for index in range(real.num_envs):
        alone = np.arange(real.num_envs) == index
        while guess.position(index) == real.position(index) and not real.finished[index]:
            actions = real.sample_actions()
            real.step(actions, where=alone)
            guess.step(actions, where=alone)
        yield real.steps[index], guess.position(index), real.position(index)


@pytest.mark.parametrize("game", [g for g in GAMES if g not in ("freecell", "la_belle_lucie")])
def test_resampling_changes_what_is_hidden(game):
    for steps, guess, real in resampled_and_real(game):
        assert steps == 0
        assert guess != real


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("freecell", {"max_steps": 100}),
        ("golf", {"thoughtful": True}),
        ("la_belle_lucie", {"cycles": 1}),
    ],
)
def test_resampling_changes_nothing_where_nothing_is_hidden(game, options):
    for steps, guess, real in resampled_and_real(game, **options):
        assert steps > 0
        assert guess == real


def test_resampling_changes_la_belle_lucies_later_shuffles_alone():
    for _, guess, real in resampled_and_real("la_belle_lucie", cycles=3):
        assert guess["cycles_left"] == real["cycles_left"] == 1
        assert guess["columns"] != real["columns"]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(SOLITAIRES))
def test_the_observation_gives_back_all_that_the_player_knows(game, options):
    batch = card_envs.make_batch(game, seed=4, **options)
    batch.reset()
    for _ in range(STEPS):
        parts = batch.observation_layout.split(batch.step(batch.sample_actions()).observation[0])
        model_of(game).check_observation(parts, batch.position(0), batch.options)


@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_solitaires_state_fits_256_bytes(game):
    assert GAMES[game].rules.STATE.itemsize <= 256


@pytest.mark.parametrize(("game", "options"), cases())
def test_tensors_stay_small(game, options):
    batch = card_envs.make_batch(game, **options)
    assert batch.observation_layout.size <= 1024
    assert batch.num_actions <= 260
