"""An interval holds the truth often enough, or it is not given."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import card_agents
from card_agents.stats.heavy_tails import can_run_away, has_heavy_tails
from card_agents.stats.intervals import Sums, mean_interval, share_interval, student

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
COVERAGE = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "interval_coverage.py"))


@pytest.mark.slow
@pytest.mark.parametrize("case", COVERAGE["made_up_cases"](), ids=str)
def test_each_kind_covers(case):
    """The benchmark asks for 92% of many trials. These few may fall short of that by chance."""
    given, covered = COVERAGE["measure"](case, trials=150)
    assert given == 150 and covered >= 0.88


def test_the_t_quantile_is_scipys():
    freedoms = [*range(1, 40), 1000, 10**7]
    assert [*map(student, freedoms)] == pytest.approx(stats.t.ppf(0.975, freedoms), rel=2e-4)


@pytest.mark.parametrize("games", [1, 2, 5, 31, 1000])
def test_a_win_rates_interval_covers_every_true_rate(games):
    rates, wins = np.geomspace(1e-5, 0.5, 500), np.arange(games + 1)[:, None]
    low, high = np.array([share_interval(each, games) for each in range(games + 1)]).T[..., None]
    chances = stats.binom.pmf(wins, games, rates)
    assert (chances * ((low <= rates) & (rates <= high))).sum(axis=0).min() >= 0.92


def test_sums_give_the_interval_of_the_values_themselves():
    values, sums = np.random.default_rng(0).exponential(size=90), Sums(("chips", "games"))
    for part in np.split(values, 3):
        sums.add(np.array([part, np.ones(30)]))
    _, *interval = sums.mean("mean", "chips", "games").values()
    assert interval == pytest.approx(mean_interval(values))
    assert interval[1] - values.mean() > values.mean() - interval[0]


def test_no_win_in_a_solitaire_is_no_proof_that_there_is_none():
    one, other = (
        card_agents.evaluate("random", "klondike", 50, seed=s, reward="win") for s in (0, 1)
    )
    assert not one.won.any() and not other.won.any()
    assert one.summary()["mean_return_interval"] == pytest.approx((0, 0.0711), abs=1e-4)
    assert one.against(other)["win_rate_lead_interval"] == pytest.approx(
        (-0.0711, 0.0711), abs=1e-4
    )


@pytest.mark.slow
@pytest.mark.parametrize("game", ["go_fish", "fan_tan", "FiftyTwo-v0", "FiftyTwoBluff-v0"])
def test_against_its_own_copies_an_interval_holds_its_mean_and_zero(game):
    def lowest(observations, masks):
        return masks.argmax(axis=1)

    for agent in ("heuristic", lowest):
        summary = card_agents.evaluate(agent, game, 300, opponents=agent).summary()
        low, high = summary["mean_return_interval"]
        assert low <= 0 <= high and low <= summary["mean_return"] <= high


@pytest.mark.slow
@pytest.mark.parametrize("cap", ["none", 10**6])
def test_a_pot_that_runs_away_gets_the_median_and_no_interval(run_cli, cap):
    line = f"eval FiftyTwo-v0 --agent tight --agent heuristic --opponent loose -o match_cap={cap}"
    whole = json.loads(run_cli(*line.split(), "--json")[1])
    tight = whole["results"][0]
    assert tight["heavy_tails"] and tight["mean_return_interval"] is None
    assert whole["leads"][0]["mean_return_lead_interval"] is None
    assert f"(no interval; median {tight['median_return']:.3f})" in run_cli(*line.split())[1]


@pytest.mark.slow
def test_a_pot_with_no_cap_keeps_its_interval_where_the_tail_is_light():
    summary = card_agents.evaluate("loose", "FiftyTwo-v0", 6000, opponents="tight").summary()
    assert not summary["heavy_tails"] and summary["mean_return_interval"][0] > 3


@pytest.mark.parametrize("game", ["golf", "go_fish", "fan_tan", "FiftyTwoBluff-v0"])
def test_an_ordinary_mean_has_its_interval(game):
    result = card_agents.evaluate("random", game, 1200)
    assert result.summary()["mean_return_interval"] and not can_run_away(result.options)


@pytest.mark.slow
def test_heavy_tails_are_told_from_light_ones_and_from_rare_wins():
    random = np.random.default_rng(0)
    for deals in (30, 300, 30_000):
        assert not any(has_heavy_tails(random.laplace(0, 9, (deals, 4))) for _ in range(20))
        assert not has_heavy_tails(1.0 * (np.arange(deals) == 0)[:, None])
        assert all(has_heavy_tails(random.standard_cauchy((deals, 4)) ** 3) for _ in range(20))
    for power, is_heavy in (1.8, True), (5, False):
        samples = 1 + random.pareto(power, (20, 250, 4))
        assert {has_heavy_tails(each, runaway=True) for each in samples} == {is_heavy}
