"""Single rules of the solitaires, each in a position that shows it."""

import json
import random

import numpy as np
import pytest

import card_envs
from card_envs.engine.sim import sim_for
from tests.cases import SOLITAIRES, make, model_of, play, start
from tests.models.solitaire import DECK

SHAPES = {
    "klondike": ([1, 2, 3, 4, 5, 6, 7], {"stock": 24}),
    "freecell": ([7, 7, 7, 7, 6, 6, 6, 6], {}),
    "golf": ([5] * 7, {"waste": 1, "stock": 16}),
    "la_belle_lucie": ([3] * 16 + [2, 2], {}),
}


def deal_with(game, tops, **starts):
    """A deal whose columns end, and whose other piles start, with these cards."""
    sizes, others = SHAPES[game]
    ends = [column.split() for column in tops.split("|")]
    ends += [[]] * (len(sizes) - len(ends))
    starts = {name: starts.get(name, "").split() for name in others}
    used = {card for pile in [*ends, *starts.values()] for card in pile}
    spare = iter([card for card in DECK if card not in used])
    columns = [
        [next(spare) for _ in range(n - len(e))] + e for n, e in zip(sizes, ends, strict=True)
    ]
    for name, size in others.items():
        starts[name] += [next(spare) for _ in range(size - len(starts[name]))]
    return {"columns": columns, **starts}


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def assert_wins(env, line):
    steps = play(env, line)
    assert steps[-1][2] and steps[-1][4]["won"]
    assert sum(step[1] for step in steps) == pytest.approx(1)
    assert not steps[-1][4]["action_mask"].any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "group_moves"),
    [("freecell_ms.jsonl", "single"), ("freecell_ms_supermove.jsonl", "supermove")],
)
def test_numbered_freecell_deals_are_microsofts_and_their_lines_win(shared_data, name, group_moves):
    for row in rows(shared_data(name)):
        env = start("freecell", row["number"], group_moves=group_moves, max_steps=10**5)
        assert env.position()["columns"] == [column.split() for column in row["columns"]]
        if row["solvable"]:
            assert_wins(env, row["moves"])


@pytest.mark.slow
def test_black_hole_solvers_golf_lines_win(shared_data):
    for row in rows(shared_data("golf.jsonl")):
        dealt = start("golf", row["number"]).position()
        assert dealt == start("golf", {key: row[key] for key in dealt}).position()
        for rules, line in row["moves"].items():
            options = {} if rules == "plain" else {rules: True}
            assert_wins(start("golf", row["number"], must_play=False, **options), line)


@pytest.mark.slow
def test_solvitaires_klondike_lines_win(shared_data):
    options = {"passes": None, "worry_back": True, "auto_foundation": "none", "max_steps": 10**5}
    for row in rows(shared_data("klondike.jsonl")):
        if row["solvable"]:
            deal = {key: row[key] for key in ("columns", "stock")}
            assert_wins(start("klondike", deal, **options), row["moves"])


def test_microsofts_first_deal():
    assert start("freecell", 1).position()["columns"][0] == [
        "JD",
        "KD",
        "2S",
        "4C",
        "3S",
        "6D",
        "6S",
    ]


def test_a_king_alone_in_a_column_may_not_move_to_an_empty_one():
    env = start("klondike", deal_with("klondike", "AS | KH AH | KS"))
    assert env.position()["columns"][:2] == [[], ["KH"]]
    assert [move for move in env.legal_moves() if move.endswith("-E")] == ["KS-E"]


def test_the_first_draw_shows_the_third_card_of_the_stock():
    env = start("klondike", deal_with("klondike", "", stock="2C 9D KH"))
    play(env, "draw")
    assert env.position()["waste"] == ["2C", "9D", "KH"]
    assert env.information_state(0)[-2:] == ["draw", "shown: 2C 9D KH"]


def test_going_home_and_back_earns_nothing():
    deal = deal_with("klondike", "AH | 2S", stock="2C")
    env = start("klondike", deal, worry_back=True, auto_foundation="none")
    rewards = [step[1] for step in play(env, "AH-F AH-2S " * 10)]
    assert rewards[0] == 1 / 52
    assert sum(rewards) == 0


def test_a_card_that_would_go_straight_home_again_may_not_come_back():
    env = start("klondike", deal_with("klondike", "AH | 2S"), worry_back=True)
    assert "AH-2S" not in env.legal_moves()


def test_cards_that_go_home_at_the_deal_are_paid_on_the_first_step():
    env = start("klondike", deal_with("klondike", "AS | KH AH", stock="2C 9D KS"))
    home = sum(map(len, env.position()["foundations"]))
    assert home >= 2
    assert play(env, "draw")[0][1] == home / 52


# Nothing fits on these seven but a red eight, ten or queen, a black two, or a red ace or four.
STUCK = "9C | 9S | JC | JS | KC | KS | 3H"
BARREN = "4C 4S 5C 5S 5D 5H 6C 6S 6D 6H 7C 7S 7D 7H 8C 8S 9D 9H TC TS JD JH"


def test_a_dead_game_without_a_limit_on_passes_is_terminated():
    env = start("klondike", deal_with("klondike", STUCK, stock=f"{BARREN} QC QS"), passes=None)
    *earlier, (_, _, terminated, truncated, _) = play(env, "draw " * 8)
    assert terminated and not truncated
    assert not any(step[2] for step in earlier)


def test_a_card_that_turns_up_only_in_the_trip_after_a_move_keeps_the_game_alive():
    stock = BARREN.split()
    stock[2:2] = ["8H"]
    stock[6:6] = ["TD"]
    env = start("klondike", deal_with("klondike", STUCK, stock=" ".join(stock)), passes=None)
    play(env, "draw 8H-9C" + " draw" * 7)
    assert not env.position()["stock"]
    play(env, "draw draw")
    assert "TD-JC" in env.legal_moves()


def test_safe_moves_take_nothing_from_a_draw_three_waste():
    deal = deal_with("klondike", STUCK, stock="AD 5S AS")
    for draw, waste in ((3, ["AD", "5S", "AS"]), (1, [])):
        env = start("klondike", deal, auto_foundation="safe", draw=draw)
        play(env, "draw")
        assert env.position()["waste"] == waste


def test_no_repeat_masks_the_way_back():
    deal = deal_with("freecell", "8S 7H | 8C")
    for no_repeat in (False, True):
        env = start("freecell", deal, no_repeat=no_repeat)
        play(env, "7H-8C")
        assert ("7H-8S" in env.legal_moves()) != no_repeat


def test_no_repeat_masks_the_way_back_in_a_record_stored_without_the_places_left():
    env = start("freecell", deal_with("freecell", "8S 7H | 8C"), no_repeat=True)
    play(env, "7H-8C")
    snapshot = env.batch.snapshot()
    kept = [name for name in snapshot.records.dtype.names if not name.startswith("left_")]
    record = snapshot.game.read_back(snapshot.records[kept])[0]
    legal = np.zeros(5, np.int64)
    sim_for("freecell").legal_actions(record, snapshot.histories[0], legal)
    assert legal.tolist() == snapshot._slots["legal"][0].tolist()
    assert tuple(legal) != sim_for("freecell").legal_moves(record)


def test_no_repeat_remembers_a_walk_longer_than_its_first_memory():
    env, rng = start("freecell", 2, no_repeat=True, max_steps=10**6), random.Random(0)
    env.batch._histories = env.batch._histories[:, : card_envs.engine.history.HEADER + 2].copy()
    env.batch._room, seen = 0, set()
    while moves := [move for move in env.legal_moves() if not move.endswith("-F")]:
        play(env, rng.choice(moves))
        position = env.position()
        layout = frozenset(map(tuple, position["columns"]))
        assert layout not in seen
        seen.add(layout)
    assert len(seen) > 4


@pytest.mark.parametrize(
    ("group_moves", "cells", "allowed"),
    [("any", 0, True), ("supermove", 2, True), ("supermove", 1, False), ("single", 4, False)],
)
def test_how_long_a_run_may_move_in_freecell(group_moves, cells, allowed):
    deal = deal_with("freecell", "8S 7H 6C | 9D | 7D")
    env = start("freecell", deal, group_moves=group_moves, cells=cells)
    assert ("8S-9D" in env.legal_moves()) == allowed


@pytest.mark.parametrize(
    ("options", "moves"),
    [
        ({}, {"QH"}),
        ({"must_play": False}, {"QH", "draw"}),
        ({"wrap": True}, {"QH", "AS"}),
        ({"kings_block": True}, {"draw"}),
    ],
)
def test_what_golf_plays_on_a_king(options, moves):
    deal = deal_with("golf", "QH | AS | 5C | 5D | 5H | 5S | 6C", waste="KS")
    assert set(start("golf", deal, **options).legal_moves()) == moves


def test_the_merci_draws_one_covered_card_even_onto_its_own_fan():
    deal = deal_with("la_belle_lucie", "7H 2S 8H | AS KS QS")
    env = start("la_belle_lucie", deal, merci=True, cycles=1)
    assert {"7H-8H", "AS-F"} <= set(env.legal_moves())
    play(env, "7H-8H")
    assert env.position()["columns"][0] == ["2S", "8H", "7H"]
    assert "AS-F" not in env.legal_moves()


def test_a_redeal_keeps_one_order_whatever_was_played_before():
    orders = []
    for seed in range(6):
        env, rng = start("la_belle_lucie", 7, auto_foundation="none"), random.Random(seed)
        while "redeal" not in env.legal_moves():
            play(env, rng.choice(sorted(env.legal_moves())))
        play(env, "redeal")
        orders.append([card for fan in env.position()["columns"] for card in fan])
    common = set.intersection(*map(set, orders))
    assert len({tuple(card for card in order if card in common) for order in orders}) == 1


@pytest.mark.parametrize("thoughtful", [False, True])
@pytest.mark.parametrize("game", ["klondike", "golf"])
def test_only_a_thoughtful_player_sees_hidden_cards_swapped(game, thoughtful):
    deal = model_of(game).random_deal({}, random.Random(0))
    other = json.loads(json.dumps(deal))
    pile = other["columns"][6] if game == "klondike" else other["stock"]
    pile[0], other["stock"][9] = other["stock"][9], pile[0]
    envs = [start(game, each, thoughtful=thoughtful) for each in (deal, other)]
    steps = [env.batch.current() for env in envs]
    assert np.array_equal(steps[0].action_mask, steps[1].action_mask)
    assert np.array_equal(steps[0].observation, steps[1].observation) != thoughtful
    assert (envs[0].information_state(0) == envs[1].information_state(0)) != thoughtful


@pytest.mark.slow
@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_number_gives_one_game_everywhere(game):
    env = start(game, 617)
    batch = card_envs.make_batch(game, 3, seed=9, autoreset=False)
    step = batch.reset(deals=np.array([1, 617, 2]))
    while not batch.finished[1]:
        assert batch.position(1) == env.position()
        actions = step.action_mask.argmax(axis=1)
        env.step(actions[1])
        step = batch.step(actions)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["stock"].pop(), "lacks"),
        (lambda d: d["stock"].append("AS"), "AS appears 2 times"),
        (lambda d: d["stock"].append(d["columns"][2].pop()), "column 3 must hold 3 cards, not 2"),
        (lambda d: d["columns"].append([]), "must have 7 columns"),
        (lambda d: d.pop("stock"), "no 'stock'"),
        (lambda d: d["stock"].append("1S"), "'1S' is not a card"),
        (lambda d: d["stock"].append(7), "a card is a name"),
        (lambda d: d.update(waste=[d["stock"].pop()]), "must hold 24"),
        (lambda d: d.update(columns="AS"), "list of piles"),
    ],
)
def test_an_impossible_deal_is_refused_and_the_game_goes_on(change, message):
    env, deal = start("klondike", 1), deal_with("klondike", "")
    before = env.position()
    change(deal)
    with pytest.raises((ValueError, TypeError), match=message):
        env.reset(options={"deal": deal})
    assert env.position() == before


@pytest.mark.parametrize("number", [0, -1, 2**31, 1.0, True, "1"])
def test_a_deal_number_out_of_range_is_refused(number):
    with pytest.raises((ValueError, TypeError), match="1 to 2,147,483,647"):
        start("golf", number)


def test_a_deal_that_is_over_at_once_is_refused_or_dealt_again():
    deal = deal_with("freecell", "KC | KS | KD | KH | 5C | 5S | 5D | 5H")
    env = make("freecell", cells=0)
    env.reset(seed=0)
    before = env.position()
    with pytest.raises(card_envs.DealOverError):
        env.reset(seed=1, options={"deal": deal})
    assert env.position() == before
    assert card_envs.make_batch("freecell", 4096, seed=0, cells=0).reset().action_mask.any(1).all()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("klondike", {"draw": 2}, "1 or 3"),
        ("klondike", {"draw": True}, "1 or 3"),
        ("klondike", {"passes": 0}, "or None"),
        ("klondike", {"drow": 1}, "did you mean 'draw'"),
        ("klondike", {"worry_back": "no"}, "True or False"),
        ("freecell", {"cells": 5}, "0 to 4"),
        ("freecell", {"thoughtful": True}, "choose from"),
        ("golf", {"wrap": True, "kings_block": True}, "contradict"),
        ("golf", {"auto_foundation": "aces"}, "unknown option"),
        ("golf", {"illegal": "ignore"}, "'lenient' or 'raise'"),
        ("golf", {"seed": 1}, "give it to reset"),
        ("la_belle_lucie", {"layout": "modern"}, "'book' or 'classic'"),
    ],
)
def test_a_wrong_option_is_refused_with_the_choices(game, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(game, **options)
