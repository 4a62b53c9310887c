import copy
import json

import gymnasium
import numpy as np
import pytest

from card_envs import DealOverError, InputError, make_batch
from tests.cases import SOLITAIRES, TABLES, cases, id_of, make


def after(game, moves, seed=3, **options):
    env = make(game, **options)
    env.reset(seed=seed)
    for _ in range(moves):
        env.step(env.batch.sample_actions()[0])
    assert not env.batch.finished[0]
    return env


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(SOLITAIRES))
def test_a_game_goes_on_from_any_of_its_positions_as_it_would_have(game, options):
    options = options | ({"no_repeat": False} if "no_repeat" in options else {})
    env, resumed = make(game, **options), make(game, **options)
    for seed in range(3):
        observation, info = env.reset(seed=seed)
        for _ in range(60):
            position = json.loads(json.dumps(env.position()))
            seen, told = resumed.reset(seed=0, options={"position": position})
            assert resumed.position() == position
            np.testing.assert_array_equal(told["action_mask"], info["action_mask"])
            np.testing.assert_array_equal(seen, observation)
            action = env.batch.sample_actions()[0]
            is_redeal = env.legal_moves().get("redeal") == action
            observation, reward, terminated, truncated, info = env.step(action)
            if not is_redeal:  # That shuffle is the seed's.
                assert resumed.step(action)[1:3] == (pytest.approx(reward), terminated)
                assert resumed.position() == env.position()
            if terminated or truncated:
                break


@pytest.mark.slow
@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_pool_takes_no_position_for_a_deal(game):
    env, positions = make(game), []
    for seed in range(16, 24):
        env.reset(seed=seed)
        while len(positions) < 12 * (seed - 15) and not env.batch.finished[0]:
            positions.append(env.position())
            env.step(env.legal_moves().get("redeal", env.batch.sample_actions()[0]))
    for position in positions:
        env.set_starts([position])
        env.reset()
        assert env.position() == position


def changed(position, key, change):
    position = copy.deepcopy(position)
    position[key] = change(position[key])
    return position


def piled_up(columns):
    return [columns[0] + columns[1], [], *columns[2:]]


@pytest.mark.parametrize(
    ("game", "key", "change", "cause"),
    [
        *((game, "columns", lambda c: [c[0][1:], *c[1:]], "it lacks") for game in SOLITAIRES),
        *((game, "columns", lambda c: [c[1], *c[1:]], "appears 2 times") for game in SOLITAIRES),
        *((game, "columns", lambda c: c + [[]] * 20, "and the game has") for game in SOLITAIRES),
        *((game, "columns", lambda c: [["1X"], *c[1:]], "not a card") for game in SOLITAIRES),
        *((game, "columns", lambda c: 7, "a list of piles") for game in SOLITAIRES),
        ("freecell", "columns", piled_up, "neither the deal nor a move"),
        ("la_belle_lucie", "columns", piled_up, "neither the deal nor a move"),
        ("golf", "columns", piled_up, "and is dealt 5"),
        ("freecell", "foundations", lambda f: [["2C"]], "rises in suit from its ace"),
        ("klondike", "face_down", lambda d: [3, *d[1:]], "column 1 has 3 face down"),
        ("klondike", "face_down", lambda d: [0] * 7, "neither the deal nor a move"),
        ("klondike", "face_down", lambda d: d[1:], "a number for each column"),
        ("klondike", "passes_left", lambda n: 9, "with passes=3, passes_left"),
        ("klondike", "seen", lambda cards: cards[1:], "must have been seen"),
        ("la_belle_lucie", "cycles_left", lambda n: -1, "cycles_left"),
        ("la_belle_lucie", "merci_left", lambda n: True, "merci=False"),
    ],
)
def test_an_impossible_position_is_refused_and_the_game_goes_on(game, key, change, cause):
    env = after(game, 2)
    position = env.position()
    with pytest.raises(InputError, match=cause):
        env.reset(options={"position": changed(position, key, change)})
    assert env.position() == position


@pytest.mark.slow
@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_garbled_position_is_refused_or_plays_with_a_whole_deck(game):
    random, env = np.random.default_rng(0), after(game, 4)
    position, refused = env.position(), 0
    for _ in range(150):
        garbled = copy.deepcopy(position)
        piles = [*garbled["columns"], *(garbled.get(k, []) for k in ("stock", "waste", "cells"))]
        source, target = (piles[place] for place in random.integers(len(piles), size=2))
        moved = [source.pop() for _ in range(random.integers(len(source) + 1))]
        target += moved
        try:
            env.reset(seed=0, options={"position": garbled})
        except InputError:
            refused += 1
            continue
        for _ in range(10):
            if any(env.step(env.batch.sample_actions()[0])[2:4]):
                break
            make_batch(game).reset(positions=env.position())
    assert 0 < refused < 150


def test_a_finished_position_is_refused():
    ranks = "A23456789TJQK"
    won = {"columns": [], "foundations": [[rank + suit for rank in ranks] for suit in "CDHS"]}
    with pytest.raises(DealOverError, match="position is over before its first move"):
        make("freecell").reset(options={"position": won})


@pytest.mark.parametrize("game", TABLES)
def test_a_table_game_points_to_restore(game):
    with pytest.raises(InputError, match=r"restore\(snapshot, where=\)"):
        make(game).reset(options={"position": {}})


def test_a_position_given_as_a_deal_is_pointed_to_its_key():
    with pytest.raises(InputError, match="as the option 'position'"):
        make("klondike").reset(options={"deal": after("klondike", 6).position()})


def test_each_game_of_a_vector_environment_takes_its_own_start():
    position = after("golf", 5).position()
    env = gymnasium.make_vec(id_of("golf"), 3)
    env.reset(seed=0, options={"position": [position, None, None], "deal": [None, 7, None]})
    single = make("golf")
    single.reset(options={"deal": 7})
    assert env.call("position")[:2] == (position, single.position())
    with pytest.raises(InputError, match="not from both"):
        env.reset(options={"position": position, "deal": 7})
