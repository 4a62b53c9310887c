"""Raw observations lose nothing, leak nothing and remember nothing."""

import random

import numpy as np
import pytest

from card_envs import make_batch
from card_envs.games import GAMES
from tests.cases import SOLITAIRES, TABLES, cases
from tests.games.test_properties import eager
from tests.raw import solitaires, tables
from tests.raw.tables import NAMES

STEPS = 300


def played(game, options, **arguments):
    """A raw batch of one game, at each decision of several episodes, and the action before it."""
    batch = make_batch(game, seed=3, observation="raw", **options, **arguments)
    rng, step, action = random.Random(3), batch.reset(), None
    for _ in range(STEPS):
        yield batch, step, action
        moves = batch.legal_moves(0)
        step = batch.step([action := moves[eager(moves, rng)]])


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases())
def test_a_plain_function_rebuilds_the_features_from_a_seats_raw_observations(game, options):
    twin = make_batch(game, seed=3, **options)
    make = getattr(solitaires if game in SOLITAIRES else tables, game)
    for batch, step, action in played(game, options):
        features = twin.reset() if action is None else twin.step([action])
        if batch.steps[0] == 0:
            rebuilders = [make(batch.options) for _ in range(batch.num_players)]
        low, high = batch.observation_layout.bounds()
        assert ((low <= step.observation) & (step.observation <= high)).all()
        assert (step.action_mask == features.action_mask).all()
        raw = batch.observation_layout.split(step.observation[0].astype(int))
        rebuilt = raw | rebuilders[step.player[0]](raw, action)
        for name, part in twin.observation_layout.split(features.observation[0]).items():
            ours = rebuilt[name]
            ours = np.isin(range(52), list(ours)) if isinstance(ours, set) else ours
            assert (part == ours).all(), name


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases())
def test_neither_a_raw_observation_nor_a_history_changes_with_the_hidden_cards(game, options):
    batch, world = (make_batch(game, 8, seed=5, observation="raw", **options) for _ in range(2))
    has_history = batch.game.history_layout(batch.options) is not None
    batch.reset()
    for turn in range(STEPS // 3):
        batch.step(batch.sample_actions())
        seat = turn % batch.num_players
        world.restore(batch.snapshot())
        world.resample_hidden(seat, turn)
        assert (world.observe(seat) == batch.observe(seat)).all()
        assert not has_history or (world.history(seat) == batch.history(seat)).all()


def in_sight(position, options):
    """The cards that someone who walks up to the table now can see, but for the foundations'."""
    face_down = position.get("face_down", [0] * len(position["columns"]))
    columns = [pile[count:] for pile, count in zip(position["columns"], face_down, strict=True)]
    fanned = position.get("waste", [])[-getattr(options, "draw", 1) :]
    return [card for pile in (*columns, fanned, position.get("cells", [])) for card in pile]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(SOLITAIRES))
def test_a_solitaires_raw_observation_tells_only_of_the_cards_in_sight(game, options):
    options = {name: value for name, value in options.items() if name != "thoughtful"}
    for batch, step, _ in played(game, options):
        parts = batch.observation_layout.split(step.observation[0])
        by_card = [part for name, part in parts.items() if len(part) == 52 and name != "home"]
        told_of = {NAMES[card] for card in np.flatnonzero(np.any(by_card, axis=0))}
        assert told_of == set(in_sight(batch.position(0), batch.options)) - {None}


def moves_told(game, parts):
    if game == "go_fish":
        return np.count_nonzero(parts["questions"])
    if game == "fan_tan":
        return np.count_nonzero(parts["just_played"]) + parts["just_passed"].sum()
    return np.isin(parts["news"][:, 1], range(1, tables.SHOWDOWN + 1)).sum()


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(TABLES))
def test_a_seat_is_told_of_the_moves_from_its_last_one_on_and_of_no_older(game, options):
    if game == "fifty_two":  # So that every move is public at once.
        options = options | {"declare": "sequential", "wilds": ("5",)}
    last_turn = {}
    for batch, step, _ in played(game, options):
        seat, now = step.player[0], batch.steps[0]
        last_turn = last_turn if now else {}
        parts = batch.observation_layout.split(step.observation[0])
        assert moves_told(game, parts) == now - last_turn.get(seat, 0)
        if game == "go_fish":
            assert parts["refused"].sum() <= moves_told(game, parts)
        if game == "fifty_two":
            assert parts["shown_by"].any() == (parts["news"][:, 1] == tables.SHOWDOWN + 1).any()
        last_turn[seat] = now


@pytest.mark.parametrize("game", GAMES)
def test_raw_is_never_the_default(game):
    assert GAMES[game].options().observation == "features"
