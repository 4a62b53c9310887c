"""What must hold in every game, under every option."""

import json
import random

import numpy as np
import pytest

import card_envs
from card_envs.games import GAMES
from tests.cases import SOLITAIRES, cases, make, model_of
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
        while True:
            position, moves = batch.position(0), batch.legal_moves(0)
            assert json.loads(json.dumps(position)) == position
            assert sorted(module.cards(position)) == sorted(DECK)
            assert {key: position[key] for key in model.position()} == model.position()
            assert ((low <= step.observation) & (step.observation <= high)).all()
            assert sorted(moves.values()) == step.action_mask[0].nonzero()[0].tolist()
            assert step.terminated[0] == (not model.legal_moves())
            out_of_steps = batch.steps[0] == settled.get("max_steps")
            assert step.truncated[0] == (out_of_steps and not step.terminated[0])
            if step.terminated[0] or step.truncated[0]:
                assert not moves
                break
            assert set(moves) == model.legal_moves()
            assert step.player[0] == model.player
            if (steps := steps - 1) < -STEPS // 2:
                return
            move = eager(moves, rng)
            step = batch.step([moves[move]])
            model.play(move, batch.position(0))
            returns = returns + step.rewards[0]
            assert returns == pytest.approx(model.returns(), rel=1e-9, abs=1e-9)
            assert move == "draw" or batch.position(0) != position
        if not batch.game.solitaire:
            assert abs(returns.sum()) <= 1e-9 * max(1, np.abs(returns).max())
        elif step.terminated[0]:
            assert step.won[0] == (model.returns() == [1.0])


@pytest.mark.parametrize(("game", "options"), cases())
def test_the_engine_plays_like_the_plain_model(game, options):
    follow_model(game, options, STEPS)


@pytest.mark.parametrize(("game", "options"), cases())
def test_single_batched_and_threaded_play_agree(game, options):
    seeds = [5, 6, 7]
    batch = card_envs.make_batch(game, 3, seed=seeds, final_observation=True, **options)
    threaded = card_envs.make_batch(game, 3, seed=seeds, num_threads=2, copy=True, **options)
    singles = [make(game, **options).batch for _ in seeds]
    ones = [single.begin(seed, None) for single, seed in zip(singles, seeds, strict=True)]
    step, twin = batch.reset(), threaded.reset()
    for _ in range(250):
        for name in ("observation", "action_mask", "player"):
            assert np.array_equal(getattr(step, name), getattr(twin, name))
            assert np.array_equal(getattr(step, name), [getattr(one, name)[0] for one in ones])
        actions = batch.sample_actions()
        assert np.array_equal(actions, threaded.sample_actions())
        step, twin = batch.step(actions), threaded.step(actions)
        for index, single in enumerate(singles):
            ones[index] = one = single.play(actions[index])
            for name in ("rewards", "terminated", "truncated", "won"):
                assert np.array_equal(getattr(step, name)[index], getattr(one, name)[0])
                assert np.array_equal(getattr(step, name), getattr(twin, name))
            if single.finished[0]:
                assert np.array_equal(step.final_observation[index], one.observation[0])
                ones[index] = single.begin(None, None)


@pytest.mark.parametrize(("game", "options"), cases())
def test_no_seat_can_tell_a_resampled_game_from_the_real_one(game, options):
    batch = card_envs.make_batch(game, 16, seed=2, **options)
    copies = card_envs.make_batch(game, 16, **options)
    batch.reset()
    for turn in range(150):
        step = batch.step(batch.sample_actions())
        seat = turn % batch.num_players
        copies.restore(batch.snapshot())
        guess = copies.resample_hidden(seat, turn)
        assert np.array_equal(copies.observe(seat), batch.observe(seat))
        assert np.array_equal(guess.player, step.player)
        acting = step.player == seat
        assert np.array_equal(guess.action_mask[acting], step.action_mask[acting])
        assert sorted(model_of(game).cards(copies.position(turn % 16))) == sorted(DECK)


@pytest.mark.parametrize(("game", "options"), cases())
def test_resampling_depends_on_the_seats_knowledge_and_the_seed_alone(game, options):
    real = card_envs.make_batch(game, 8, seed=3, **options)
    real.reset()
    for turn in range(7):
        for _ in range(3 * turn):
            real.step(real.sample_actions())
        seat, futures = turn % real.num_players, []
        for other_world in (False, True):
            batch = card_envs.make_batch(game, 8, copy=True, **options)
            batch.restore(real.snapshot())
            if other_world:
                batch.resample_hidden(seat, 99)
            batch.resample_hidden(seat, 1)
            # Long enough for later shuffles, and for the games after this one.
            futures.append([batch.step(batch.sample_actions()).observation for _ in range(80)])
        assert np.array_equal(*futures)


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


def told_by(observation, game):
    """The columns as a reader of the observation alone would lay them out."""
    parts = GAMES[game].view.OBSERVATION.split(observation)
    spots = zip(parts["column"].tolist(), parts["covered_by"].tolist(), DECK, strict=True)
    return parts, {card: (column, depth) for column, depth, card in spots if column}


def names(flags):
    return [DECK[card] for card in np.flatnonzero(flags)]


@pytest.mark.parametrize(("game", "options"), cases(SOLITAIRES))
def test_the_observation_gives_back_all_that_the_player_knows(game, options):
    batch = card_envs.make_batch(game, seed=4, **options)
    batch.reset()
    for _ in range(STEPS):
        parts, spots = told_by(batch.step(batch.sample_actions()).observation[0], game)
        position, shows_all = batch.position(0), options.get("thoughtful", False)
        known = set(DECK if shows_all else position.get("seen", DECK))
        assert spots == {
            card: (number, depth)
            for number, column in enumerate(position["columns"], start=1)
            for depth, card in enumerate(reversed(column))
            if card in known
        }
        if game == "golf":
            assert names(parts["waste_top"]) == position["waste"][-1:]
            assert set(names(parts["in_stock"])) == set(position["stock"])
            places = [parts["stock_place"][DECK.index(card)] for card in position["stock"]]
            assert places == [place * shows_all for place in range(len(places))]
            continue
        assert names(parts["home"]) == [card for pile in position["foundations"] for card in pile]
        if game == "klondike":
            check_talon(parts, position, known, batch.options)
        if game == "la_belle_lucie":
            for name in ("cycles_left", "merci_left"):
                assert parts[name] == position[name]


def check_talon(parts, position, known, options):
    talon, waste = position["waste"] + position["stock"], len(position["waste"])
    assert set(names(parts["in_waste"])) == set(position["waste"])
    assert set(names(parts["in_stock"])) == set(position["stock"]) & known
    for place, card in enumerate(talon):
        assert parts["talon_place"][DECK.index(card)] == place * (card in known)
    this_pass = {*talon[waste - 1 : waste], *talon[waste:][options.draw - 1 :: options.draw]}
    next_pass = {*talon[options.draw - 1 :: options.draw], *talon[-1:]}
    assert set(names(parts["reached_this_pass"])) == (this_pass | {*talon[-1:]}) & known
    last = position["passes_left"] == 0
    assert set(names(parts["reached_next_pass"])) == (set() if last else next_pass & known)
    assert parts["face_down"].tolist() == position["face_down"]
    assert parts["passes_left"] == (position["passes_left"] or 0)
    assert parts["had_chance"] == position["had_chance"]
    turned = zip(position["columns"], position["face_down"], strict=True)
    assert set(names(parts["turns_up"])) == {column[down] for column, down in turned if down}


@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_solitaires_state_fits_256_bytes(game):
    assert GAMES[game].rules.STATE.itemsize <= 256


@pytest.mark.parametrize(("game", "options"), cases())
def test_tensors_stay_small(game, options):
    batch = card_envs.make_batch(game, **options)
    assert batch.observation_layout.size <= 1024
    assert batch.num_actions <= 260
