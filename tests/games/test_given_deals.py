"""No part of a given deal is dropped in silence."""

import json
import pickle
import re
import warnings

import pytest

import card_envs
from card_envs.errors import InputError
from card_envs.games import GAMES
from card_envs.games.deals import NotAtStartError
from tests.cases import cases

pytestmark = pytest.mark.filterwarnings("error")


def started(game, seed=0, **options):
    batch = card_envs.make_batch(game, seed=seed, autoreset=False, **options)
    batch.reset()
    return batch


def played(batch, *moves):
    for move in moves:
        batch.step([batch.legal_moves(0)[move]])
    return batch.position(0)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases())
def test_a_first_position_is_a_deal_and_a_later_one_is_refused(game, options):
    if options.get("wilds") == "random":
        warnings.filterwarnings("ignore", "the options and the seed overrule the deal's 'wilds'$")
    twin = started(game, **options)
    for seed in range(2):
        batch = started(game, seed, **options)
        first = json.loads(json.dumps(batch.position(0)))
        twin.reset(seed, [first])
        assert twin.position(0) == first
        for _ in range(25):
            batch.step(batch.sample_actions())
            if batch.finished[0]:
                break
            try:
                twin.reset(seed, [batch.position(0)])
            except InputError as error:
                assert re.search("before the first move|must have .. columns", str(error))
            else:  # Moves can lead to what might have been dealt.
                assert game in ("freecell", "la_belle_lucie")
                assert twin.position(0) == batch.position(0)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["klondike", "freecell", "la_belle_lucie"])
def test_cards_that_went_home_at_the_deal_may_stay_there(game):
    batch = card_envs.make_batch(game, 64, seed=0, auto_foundation="safe")
    batch.reset()
    positions = [batch.position(index) for index in range(64)]
    assert any(sum(map(len, position["foundations"])) > 1 for position in positions)
    batch.reset(deals=positions)
    assert [batch.position(index) for index in range(64)] == positions


def test_the_error_names_what_differs():
    batch = started("fan_tan", false_pass=True)
    first, later = batch.position(0), played(batch, "pass")
    with pytest.raises(NotAtStartError, match=r"'player' .* 'pot' is 5, not 4; 'paid'") as caught:
        batch.reset(deals=[later])
    assert batch.position(0) == later
    batch.reset(deals=[pickle.loads(pickle.dumps(caught.value)).deal])
    assert batch.position(0) == first

    batch = started("freecell")
    batch.reset(deals=[1])
    with pytest.raises(InputError, match="it lacks 6S; no card lies in 'cells'"):
        batch.reset(deals=[played(batch, "6S-C")])


@pytest.mark.parametrize(
    ("game", "key", "value"),
    [
        ("klondike", "face_down", [0] * 7),
        ("freecell", "foundations", [["AC"], [], [], []]),
        ("la_belle_lucie", "cycles_left", 1),
        ("go_fish", "shown", ["7H"]),
        ("fifty_two", "hand_number", 2),
        ("fan_tan", "turns", 3),
    ],
)
def test_one_key_from_later_in_the_game_is_enough(game, key, value):
    batch = started(game)
    with pytest.raises(InputError, match=f"its '{key}' is"):
        batch.reset(deals=[batch.position(0) | {key: value}])


@pytest.mark.parametrize("game", GAMES)
def test_an_unknown_key_gets_a_warning(game):
    batch = started(game)
    first = batch.position(0)
    known = next(iter(first))
    with pytest.warns(UserWarning, match=f"'{known[:-1]}' \\(did you mean '{known}'"):
        batch.reset(deals=[first | {known[:-1]: 1}])
    assert batch.position(0) == first


@pytest.mark.parametrize(
    ("game", "options", "key"),
    [
        ("klondike", {"passes": None}, "passes_left"),
        ("la_belle_lucie", {"cycles": 1}, "cycles_left"),
        ("fifty_two", {"wilds": "random", "betting": "limit", "max_hands": 1}, "wilds"),
    ],
)
def test_a_first_position_under_other_options_gets_a_warning(game, options, key):
    with pytest.warns(UserWarning, match=f"overrule the deal.*'{key}'"):
        started(game, **options).reset(deals=[started(game).position(0)])


def test_a_layout_is_a_deal_before_its_aces_go_home_and_in_any_spelling():
    plain = started("freecell")
    plain.reset(deals=[2])
    batch = started("freecell", auto_foundation="aces")
    batch.reset(deals=[plain.position(0) | {"cells": [None] * 4, "foundations": ""}])
    assert any(batch.position(0)["foundations"])
    home = [" ".join(pile).lower() for pile in batch.position(0)["foundations"]]
    batch.reset(deals=[batch.position(0) | {"foundations": home}])
