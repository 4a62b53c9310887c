"""Ratings, their intervals and cycles, from tables whose truth is known."""

import itertools

import numpy as np
import pytest

from card_agents.multiagent.ranking.cycles import find_cycles
from card_agents.multiagent.ranking.payoffs import Payoffs
from card_agents.multiagent.ranking.rating import rate
from card_agents.stats.nash import best_first, nash_averages

CIRCLE = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0.0]])
# Each table with the weights and ratings that nash_averaging of OpenSpiel 2.0.2 gives for it. It
# needs cvxpy, so they are written here. The second table has many equilibria.
BY_OPEN_SPIEL = [
    (
        [[0, 2, -1, 3], [-2, 0, 3, 1], [1, -3, 0, -2], [-3, -1, 2, 0]],
        [0.5, 0.1667, 0.3333, 0],
        [0, 0, 0, -1],
    ),
    (
        [
            [0, 0, 0, 1, -3],
            [0, 0, 0, 2, 1],
            [0, 0, 0, -1, 1],
            [-1, -2, 1, 0, 4],
            [3, -1, -1, -4, 0],
        ],
        [0.25, 0.375, 0.375, 0, 0],
        [0, 0, 0, -0.6251, 0],
    ),
    (
        [
            [0, 6, -9, 6, -1, 0, 2],
            [-6, 0, -8, -4, -2, 1, -2],
            [9, 8, 0, -9, -7, 9, -6],
            [-6, 4, 9, 0, -1, -4, 9],
            [1, 2, 7, 1, 0, -2, 2],
            [0, -1, -9, 4, 2, 0, 1],
            [-2, 2, 6, -9, -2, -1, 0],
        ],
        [0.0, 0.0, 0.1111, 0.0, 0.5, 0.3889, 0.0],
        [-1.5, -1.5, 0.0, -1.0556, 0.0, 0.0, -0.7222],
    ),
]


def played(truth, random, deals=100):
    """The payoffs of a table with these true means, and skewed noise of size 1 in each deal."""
    pairs = itertools.combinations(range(len(truth)), 2)
    leads = {pair: truth[pair] + random.exponential(size=(deals, 1)) - 1 for pair in pairs}
    return Payoffs.of(leads, len(truth))


@pytest.mark.parametrize(("table", "weights", "ratings"), BY_OPEN_SPIEL)
def test_the_ratings_are_those_of_open_spiel(table, weights, ratings):
    found = nash_averages(np.array(table, float))
    np.testing.assert_allclose(found, [ratings, weights], atol=3e-4)


@pytest.mark.parametrize("table", [each[0] for each in BY_OPEN_SPIEL])
def test_copies_shift_no_rating(table):
    table = np.array(table, float)
    ratings = nash_averages(table)[0]
    for copied in range(len(table)):
        agents = [*range(len(table)), copied, copied]
        found = nash_averages(table[np.ix_(agents, agents)])[0]
        np.testing.assert_allclose(found, ratings[agents], atol=1e-7)


def test_noisy_copies_shift_a_rating_only_by_their_noise():
    table, agents = np.array(BY_OPEN_SPIEL[0][0], float), [0, 1, 2, 3, *[1] * 8]
    ratings = rate(played(table[np.ix_(agents, agents)], np.random.default_rng(0), 10_000))[0]
    np.testing.assert_allclose(ratings, np.array([0, 0, 0, -1])[agents], atol=0.05)


def test_agents_that_lose_equally_to_the_best_are_still_put_in_order():
    strength = np.array([2, 0, 4, 1, 3])
    assert best_first(np.sign(strength[:, None] - strength) * 1.0) == [2, 4, 0, 3, 1]


def test_a_huge_loss_does_not_hide_the_other_payoffs():
    table = np.full((4, 4), 1e25)
    table[:3, :3], table[3] = np.array(BY_OPEN_SPIEL[0][0])[:3, :3], [-1e25] * 3 + [0]
    np.testing.assert_allclose(nash_averages(table)[1], [1 / 2, 1 / 6, 1 / 3, 0])


@pytest.mark.slow
@pytest.mark.parametrize("gap", [0, 0.15, 1])
def test_the_ratings_intervals_hold_the_truth_and_are_short(gap):
    random, strength = np.random.default_rng(1), -gap * np.arange(3.0)
    ends = np.array([rate(played(strength[:, None] - strength, random))[1] for _ in range(40)])
    assert ((ends[..., 0] <= strength) & (strength <= ends[..., 1])).mean() > 0.9
    assert np.diff(ends).mean() < 0.5  # A payoff's own interval is 0.4 long.


def test_among_many_equals_hardly_any_win_counts_though_many_intervals_miss_zero():
    random = np.random.default_rng(2)
    tables = [played(np.zeros((12, 12)), random) for _ in range(20)]
    assert sum((each.low > 0).any() for each in tables) > 15
    assert sum(each.beats.any() for each in tables) <= 3
    np.testing.assert_equal(played(CIRCLE, random).beats, CIRCLE > 0)


def test_a_payoff_with_heavy_tails_has_no_interval_and_closes_no_cycle():
    random = np.random.default_rng(3)
    leads = {pair: CIRCLE[pair] + random.normal(size=(2000, 1)) for pair in [(0, 1), (0, 2)]}
    leads[1, 2] = 100 + random.pareto(1, size=(2000, 1)) ** 2
    payoffs = Payoffs.of(leads, 3, runaway=True)
    assert np.argwhere(np.isnan(payoffs.low)).tolist() == [[1, 2], [2, 1]]
    assert np.argwhere(payoffs.beats).tolist() == [[0, 1], [2, 0]]
    assert np.isnan(rate(payoffs)[1]).all()


def test_what_rounding_leaves_of_a_tie_is_no_win():
    payoffs = Payoffs.of({(0, 1): np.tile([0.1, 0.2, -0.3], (100, 1))}, 2)
    assert not payoffs.means.any() and not payoffs.beats.any()


def test_a_cycle_of_four_is_found_and_a_ladder_has_none():
    ring = np.roll(np.eye(4), 1, axis=1)
    assert find_cycles(ring) == [[0, 1, 2, 3]]
    assert find_cycles(np.triu(np.ones((6, 6)), 1)) == []


def test_a_thousand_cycles_are_shown_by_a_few_with_the_largest_first():
    kinds = np.arange(30) % 3
    margins = np.maximum(CIRCLE, 0)[np.ix_(kinds, kinds)]
    margins[[9, 4, 20], [4, 20, 9]] = 5
    cycles = find_cycles(margins)
    assert cycles[0] == [4, 20, 9] and len(cycles) < 30
    assert set(itertools.chain(*cycles)) == set(range(30))
    assert all(margins[cycle, np.roll(cycle, -1)].all() for cycle in cycles)
