import numpy as np
import pytest

stats = pytest.importorskip("scipy.stats")
from card_agents.stats.intervals import interquartile_mean  # noqa: E402
from card_agents.suite import aggregates  # noqa: E402

SCORES = np.array([[0.0, 0.5, 9.0, 0.3], [0.1, 0.7, 0.9, -5.0]])


def test_the_interquartile_mean_drops_a_quarter_of_all_runs_at_each_end():
    value, (low, high) = interquartile_mean(SCORES)
    assert value == pytest.approx((0.1 + 0.3 + 0.5 + 0.7) / 4) and low < value < high


def test_the_bootstrap_resamples_runs_within_a_task_and_never_the_tasks():
    assert interquartile_mean(np.tile([0, 1, 2, 7], (5, 1))) == (1.5, (1.5, 1.5))
    # Whole rows would all give 0.5.
    opposed = np.array([[0, 1], [1, 0]] * 3)
    low, high = interquartile_mean(opposed)[1]
    assert low < 0.3 and high > 0.7


def test_the_interval_holds_the_mean_of_exactly_the_middle_half():
    # Five runs of three tasks lose three scores at each end, and a quarter would be 3.75.
    value, (low, high) = interquartile_mean(np.tile([0, 0, 9], (5, 1)))
    assert value == high == 2 and low == pytest.approx(9 * 1.25 / 7.5)


def test_a_task_that_varies_widely_counts_although_no_run_is_in_the_middle_half():
    scores = np.tile(np.arange(8.0), (5, 1))
    scores[:, 0] = [-0.1, -0.2, -0.3, -0.4, -12]
    value, (low, high) = interquartile_mean(scores)
    assert value == 3.5 and low < 3.3 and high > 3.7


def test_one_seed_gives_no_interval():
    assert interquartile_mean(SCORES[:1]) == (pytest.approx(0.4), None)


def test_a_profile_is_the_share_of_runs_above_each_threshold():
    shares, (low, high) = aggregates.performance_profile(SCORES, np.array([-9, 0.5, 9]))
    assert shares == [1, 3 / 8, 0] and low[1] < 3 / 8 < high[1]


def test_the_probability_of_improvement_is_mann_and_whitneys_mean_over_tasks():
    random = np.random.default_rng(0)
    mine, theirs = random.integers(5, size=(4, 3)), random.integers(4, size=(6, 3))
    expected = stats.mannwhitneyu(mine, theirs).statistic.mean() / (4 * 6)
    value, (low, high) = aggregates.probability_of_improvement(mine, theirs)
    assert value == pytest.approx(expected) and low < value < high
