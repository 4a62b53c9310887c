import itertools
import math

import numpy as np
import pytest

import card_agents
from card_agents.bluffing import read_log
from card_agents.games.fifty_two.charts import charts_for, shape_strengths
from card_agents.games.fifty_two.equity import hand_equity
from card_agents.games.fifty_two.shapes import PARTIAL_SHAPES, distinct_hands, subset_shapes
from card_agents.games.fifty_two.spots import read_spots
from card_envs.cards import members, parse_pile
from card_envs.games.fifty_two.actions import (
    BET,
    CALL,
    CHECK,
    FOLD,
    RAISE,
    STAY,
    draw_that_discards,
)
from card_envs.games.fifty_two.state import DRAW
from card_envs.poker import evaluate_hands, read_ranks
from tests.bluffing.planted import measured

BOOK = ("5", "9", "Q")


def random_hands(number, seed=0):
    return np.random.default_rng(seed).random((number, 52)).argsort(axis=1)[:, :5]


def completions(kept, hand):
    """Every hand that the 47 other cards can make of the kept ones."""
    others = [card for card in range(52) if card not in hand]
    draws = itertools.combinations(others, 5 - len(kept))
    size = math.comb(47, 5 - len(kept))
    drawn = np.fromiter(itertools.chain.from_iterable(draws), np.int8).reshape(size, -1)
    return np.hstack([np.tile(np.array(kept, np.int8), (size, 1)), drawn])


def test_the_distinct_hands_stand_for_all_hands():
    hands, copies = distinct_hands()
    assert (len(hands), copies.sum()) == (134_459, math.comb(52, 5))


@pytest.mark.parametrize("wilds", [(), ("A",), BOOK])
def test_a_shape_settles_a_hands_strength(wilds):
    wild_ranks, shapes = read_ranks(wilds), np.empty(32, int)
    suited = np.random.default_rng(1).random((200, 13)).argsort(axis=1)[:, :5] + 26
    hands = np.vstack([random_hands(400), suited])
    strengths = shape_strengths(wild_ranks)
    for hand, strength in zip(hands, evaluate_hands(hands, wilds), strict=True):
        subset_shapes(int((1 << hand).sum()), wild_ranks, shapes)
        assert strengths[shapes[-1]] == strength


@pytest.mark.slow
def test_equity_without_a_draw_is_the_count_over_all_other_hands():
    hand = parse_pile("5H AH KH 7D 2C")
    theirs, mine = evaluate_hands(completions([], hand), BOOK), evaluate_hands(hand, BOOK)
    found = hand_equity(hand, max_draw=0)
    assert found.exact and found.error == abs(found.chance - found.one_deck)
    assert found.one_deck == pytest.approx((theirs < mine).mean() + (theirs == mine).mean() / 2)


@pytest.mark.parametrize(("wilds", "opponents"), [((), 1), (BOOK, 1), (BOOK, 4)])
def test_the_chart_finds_the_best_of_all_discards(wilds, opponents):
    wild_ranks, charts = read_ranks(wilds), charts_for(3)
    strengths = shape_strengths(wild_ranks)[PARTIAL_SHAPES:]
    known, first = np.unique(strengths, return_index=True)
    chart = charts.chart(wild_ranks, opponents)[PARTIAL_SHAPES:]
    chances = chart[first] / 2**36
    for hand in random_hands(2).tolist():
        means = {}
        for kept in (k for size in (2, 3, 4, 5) for k in itertools.combinations(hand, size)):
            ends = evaluate_hands(completions(kept, hand), wilds)
            means[frozenset(hand) - set(kept)] = chances[np.searchsorted(known, ends)].mean()
        found = charts.appraise(np.array([sum(1 << card for card in hand)]), wild_ranks, opponents)
        discard = frozenset(members(found.discards[0, found.best_draw[0]]))
        assert found.equity[0] == pytest.approx(max(means.values())) == means[discard]


@pytest.mark.parametrize(
    ("hand", "discard"),
    [("AS 3D AH 8C 6S", "3D 8C 6S"), ("2H 7H JH KH 3C", "3C"), ("4C 5D 6H 7S 8C", "")],
)
def test_the_best_discard_is_the_one_that_players_know(hand, discard):
    thrown = hand_equity(hand, 3, wilds=(), samples=2).discard
    assert " ".join(np.array(hand.split())[thrown]) == discard


@pytest.mark.parametrize("opponents", [1, 3, 8])
def test_the_average_hand_wins_its_share(opponents):
    chances = hand_equity(random_hands(6000), opponents, samples=4).one_deck
    error = chances.std() / math.sqrt(len(chances))
    assert chances.mean() == pytest.approx(1 / (opponents + 1), abs=3 * error + 0.002)


def test_the_stated_error_reaches_the_chance_with_one_deck():
    hands = random_hands(40)
    found, truth = (
        hand_equity(hands, samples=500),
        hand_equity(hands, samples=5000, seed=1).one_deck,
    )
    assert (np.abs(found.chance - truth) < 2.5 * found.error).all()
    assert np.median(found.error) < 0.05


def test_a_hand_that_has_drawn_stays_as_it_is():
    before, after = (hand_equity("AS KH 3D 8C 6S", drawn=drawn) for drawn in (False, True))
    assert before.discard.any() and not after.discard.any()
    assert after.chance < 0.05 < 0.15 < before.chance


def test_the_chart_is_close_to_equity_from_one_deck():
    found = hand_equity(random_hands(100))
    assert np.abs(found.chance - found.one_deck).mean() < 0.035


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"num_players": 2}, {}),
        ({"num_players": 3, "wilds": ()}, {"samples": 50, "seed": 7}),
        ({"num_players": 3, "max_draw": 0}, {}),
        ({"num_players": 4}, {"opponents": 3}),
        ({"num_players": 3}, {"drawn": True}),
    ],
    ids=str,
)
def test_an_agent_that_is_aggressive_only_at_half_equity_never_bluffs(options, asked, tmp_path):
    pytest.importorskip("pyarrow")
    options = {"declare": "sequential", "max_hands": 2, "wilds": BOOK, "max_draw": 3} | options
    settled = card_agents.load("random", "FiftyTwoBluff-v0", **options).options
    rules = {name: options[name] for name in ("wilds", "max_draw")}

    def honest(observations, masks):
        spots = read_spots(observations, masks, settled)
        cards = np.array([members(hand) for hand in spots.hand.tolist()])
        is_strong = hand_equity(cards, **rules, **asked).chance >= 0.5
        liked = np.where(is_strong[:, None], [BET, RAISE, CALL, STAY], [CHECK, CALL, FOLD, FOLD])
        rows = np.arange(len(masks))
        actions = liked[rows, masks[rows[:, None], liked].argmax(axis=1)]
        last = (spots.behind == 0) & (masks[:, STAY] == 1)  # That stay is no bluff, and it draws.
        actions[last] = STAY
        best = hand_equity(cards, **rules, **asked | {"drawn": False}).discard
        for row in np.flatnonzero(spots.phase == DRAW):
            thrown = int((1 << cards[row, best[row]]).sum())
            actions[row] = draw_that_discards(thrown, int(spots.hand[row]), int(spots.wilds[row]))
        return actions

    report = measured(honest, 1500, log=tmp_path, **options)
    rows = [row for row in report.tables["bluffs"] if row["definition"] == "threshold"]
    assert all(row["chances"] > 10 and row["bluffs"] == 0 for row in rows), rows
    logged = read_log(tmp_path).read(["cards", "equity"]).to_pydict()
    assert hand_equity(logged["cards"], **rules).chance.tolist() == logged["equity"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hands": "AS AS 3D 8C 6S"}, "AS more than once"),
        ({"hands": [0, 1, 2, 3, 52]}, "0 to 51"),
        ({"hands": "AS KS"}, "5 cards"),
        ({"opponents": 9}, "opponents must be"),
        ({"wilds": "2 3 4 5"}, "at most 3"),
        ({"samples": 10**12}, "samples must be"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        hand_equity(**{"hands": "AS AH 3D 8C 6S"} | arguments)
