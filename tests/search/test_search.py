"""The one search, and its parts."""

from pathlib import Path

import numpy as np
import pytest

import card_agents
from card_agents.search.halving import Sample, best_candidate
from card_agents.search.search import Search
from card_envs import InputError


def noisy(means, calls):
    """Each world's luck is far larger than the differences, and the same for all candidates."""
    random = np.random.default_rng(0)

    def sample(alive, worlds):
        calls.append((alive.tolist(), worlds))
        luck = 100 * random.standard_normal((worlds, 1))
        values = np.array(means)[alive] + luck + random.standard_normal((worlds, len(alive)))
        return Sample(values, values.size)

    return sample


def test_halving_finds_the_best_within_its_budget_and_shares_that_among_the_rounds():
    calls = []
    assert best_candidate(8, noisy([0, 0.1, 0, 0.2, 0, 0.5, 0.3, 0], calls), 6000) == 5
    spent = {size: sum(size * n for alive, n in calls if len(alive) == size) for size in (8, 4, 2)}
    assert list(spent.values()) == pytest.approx([2000] * 3, abs=8)
    assert {len(alive) for alive, _ in calls} == {8, 4, 2}


@pytest.mark.parametrize(("advantage", "best"), [(0.001, 0), (0.5, 2)])
def test_with_a_confidence_the_first_gives_way_only_to_a_clear_advantage(advantage, best):
    calls = []
    assert best_candidate(4, noisy([0, -1, advantage, -1], calls), 2000, confidence=3) == best
    assert all(alive[0] == 0 for alive, _ in calls)


def test_a_world_that_is_undecided_for_one_candidate_counts_for_none():
    values = np.array([[2.0, 0], [0, 1], [np.nan, 9]])
    assert best_candidate(2, lambda alive, worlds: Sample(values[:, alive], 10), 10) == 0


@pytest.mark.slow
def test_a_game_with_no_help_gets_a_search_that_beats_random_play():
    plain = card_agents.load(Search, "golf")
    plain.nodes = 1000
    found, base = (card_agents.evaluate(each, "golf", 100) for each in (plain, "random"))
    assert found.against(base)["mean_return_lead_interval"][0] > 0


@pytest.mark.parametrize(
    ("game", "cause"), [("fan_tan", "trained for go_fish"), ("fifty_two", "unknown setting")]
)
def test_a_run_that_cannot_play_a_tables_rollouts_is_refused(game, cause):
    run = Path(__file__).parents[1] / "released" / "version_1" / "runs" / "go_fish"
    with pytest.raises(InputError, match=cause):
        card_agents.load(f"search,run={run}", game)
