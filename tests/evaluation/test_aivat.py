import json

import numpy as np
import pytest

import card_agents
from card_agents.agent.base import Policy
from card_agents.bluffing import measure_bluffs, report_from_log
from card_agents.games.fifty_two.theory.aivat import Aivat

DUEL = {"num_players": 2, "betting": "limit", "match_cap": 8, "max_hands": 20}


def errors_from_zero(luck):
    by_deal = luck.mean(axis=1)
    return abs(by_deal.mean()) / by_deal.std() * len(by_deal) ** 0.5


def width(interval):
    return interval[1] - interval[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "rival", "options"),
    [
        ("equilibrium", "bluffer", DUEL),
        ("tight", "never_bluff", {"num_players": 4, "match_cap": 8, "session_games": 2}),
    ],
)
def test_it_needs_five_times_fewer_games_and_changes_none(agent, rival, options):
    plain, result = (
        card_agents.evaluate(agent, "fifty_two", 3000, opponents=rival, aivat=aivat, **options)
        for aivat in (False, True)
    )
    assert np.array_equal(plain.returns, result.returns)
    assert "aivat_return" not in plain.summary()
    summary = result.summary()
    ratio = width(summary["mean_return_interval"]) / width(summary["aivat_return_interval"])
    assert ratio**2 > 5
    assert errors_from_zero(result.luck) < 3


@pytest.mark.slow
@pytest.mark.parametrize("options", [DUEL, {"num_players": 9, "max_hands": 1}], ids=str)
def test_luck_has_a_mean_of_zero_even_with_wrong_values(options, monkeypatch):
    """Nine players run out of cards, and shuffle a new stock."""
    make = Aivat.__init__

    def with_nonsense(self, agents, options):
        make(self, agents, options)
        self._table.sure[:] += np.random.default_rng(0).normal(20, 10, self._table.sure.shape)

    monkeypatch.setattr(Aivat, "__init__", with_nonsense)
    result = card_agents.evaluate(
        "bluffer,rate=0.5", "fifty_two", 9000, opponents="loose", aivat=True, **options
    )
    assert result.luck.std() > 1
    assert errors_from_zero(result.luck) < 3


@pytest.mark.slow
def test_where_the_truth_is_known_it_is_inside_the_narrower_interval():
    """Copies of one agent win nothing from each other."""
    about = {"opponents": "bluffer", "aivat": True, **DUEL}
    summary = card_agents.evaluate("bluffer", "fifty_two", 10_000, **about).summary()
    low, high = summary["aivat_return_interval"]
    assert low < 0 < high < low + 0.03


@pytest.mark.slow
def test_the_command_compares_agents_by_it(run_cli, tmp_path):
    line = "eval fifty_two -o num_players=2 --agent tight --agent loose --games 200 --aivat"
    status, out, _ = run_cli(*line.split(), "--opponent", "tight", "--out", tmp_path / "out.json")
    saved = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    first, second = (each["aivat_return"] for each in saved["results"])
    assert (status, out.count("by AIVAT")) == (0, 2)
    assert saved["leads"][0]["aivat_return_lead"] == pytest.approx(second - first)
    assert np.shape(saved["by_deal"][0]["luck"]) == (100, 2)


@pytest.mark.parametrize(
    ("agent", "game", "options", "cause"),
    [
        ("random", "golf", {}, "Golf has none"),
        ("random", "fifty_two", {"wilds": "dealer"}, "fixed wilds"),
    ],
)
def test_what_it_cannot_value_is_refused(agent, game, options, cause):
    with pytest.raises(ValueError, match=cause):
        card_agents.evaluate(agent, game, 10, aivat=True, **options)


@pytest.mark.slow
def test_the_lab_narrows_its_intervals_by_it_and_so_does_its_log(tmp_path):
    pytest.importorskip("pyarrow")
    about = {"opponents": "equilibrium", "hands": 12_000, "response_hands": 0, **DUEL}
    plain = measure_bluffs("bluffer,rate=0.5", **about)
    report = measure_bluffs("bluffer,rate=0.5", aivat=True, log=tmp_path / "log", **about)
    assert report_from_log(tmp_path / "log").as_dict() == report.as_dict()

    def interval(row, name):
        return row[f"{name}_low"], row[f"{name}_high"]

    (play,), gains = report.tables["play"], [each.tables["bluffs"][0] for each in (plain, report)]
    for wide, narrow, times in (
        (interval(play, "chips_a_game"), interval(play, "aivat_chips_a_game"), 5),
        (*(interval(row, "gain_a_game") for row in gains), 1.5),
    ):
        assert (width(wide) / width(narrow)) ** 2 > times
        assert abs(sum(wide) - sum(narrow)) / 2 < 0.75 * width(wide)  # Three standard errors.


@pytest.mark.slow
def test_an_agent_that_is_unlike_its_stand_in_blows_up_no_interval():
    """Without a record to read, `heuristic` would let the book's pots grow for ever."""
    about = {"opponents": "heuristic", "aivat": True}
    result = card_agents.evaluate("equilibrium", "FiftyTwo-v0", 600, **about)
    assert (result.returns - result.luck).mean(axis=1).std() < result.returns.mean(axis=1).std()


class AtRandom(Policy):
    def play(self, turn):
        return (self.random.random(turn.masks.shape) * turn.masks).argmax(axis=1)


def at_random(kind):
    like = card_agents.load("random", "fifty_two", num_players=2, max_hands=1)
    return kind(like.game, like.options, 0)


@pytest.mark.slow
def test_being_asked_about_the_model_uses_up_none_of_an_agents_chance():
    plain, result = (
        card_agents.evaluate(at_random(AtRandom), "fifty_two", 100, opponents="tight", aivat=aivat)
        for aivat in (False, True)
    )
    assert np.array_equal(plain.returns, result.returns)


@pytest.mark.slow
@pytest.mark.parametrize("share", [1 / 46, np.nan])
def test_probabilities_that_are_none_over_the_legal_actions_are_refused(share):
    class Misreports(AtRandom):
        def probabilities_in(self, turn):
            return np.full(turn.masks.shape, share)

    with pytest.raises(ValueError, match="probabilities"):
        card_agents.evaluate(at_random(Misreports), "fifty_two", 10, aivat=True)
