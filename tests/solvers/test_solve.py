import json

import numpy as np
import pytest

from card_agents.games import solver_for
from card_agents.games.golf.search_agent import GolfSearch
from card_agents.solvers import solve, verdicts
from card_envs.cards import NAMES
from card_envs.games import GAMES
from tests.solvers.playing import OPEN, one_game, wins

SUPERMOVE = {"group_moves": "supermove"}


def test_microsofts_one_lost_deal_is_lost_but_not_under_the_books_rules():
    verdict, moves, nodes = solve("freecell", 11982, **SUPERMOVE)
    assert (verdict, moves) == ("lost", []) and nodes > 1000
    assert solve("card_envs/FreeCellSingle-v0", 11982).verdict == "lost"
    assert wins("freecell", 11982, solve("freecell", 11982).moves)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [("klondike", OPEN), ("freecell", {"cells": 2}), ("golf", {}), ("la_belle_lucie", {})],
)
def test_a_small_budget_is_kept_and_never_changes_a_verdict(game, options):
    undecided = 0
    for number in range(1, 13):
        truth = solve(game, number, nodes=300_000, **options).verdict
        for nodes in (1, 2, 3, 50, 700, 30_000):
            solution = solve(game, number, nodes=nodes, **options)
            assert solution.nodes <= nodes
            assert solution.verdict in (truth, "unknown") or truth == "unknown"
            undecided += solution.verdict == "unknown"
    assert undecided


def test_running_out_of_memory_is_unknown():
    solution = solve("freecell", 11982, memory=8, group_moves="single")
    assert solution.verdict == "unknown"


@pytest.mark.slow
def test_a_search_that_is_cut_off_in_depth_is_not_lost(monkeypatch):
    assert solve("golf", 2, wrap=True, must_play=False).verdict == "won"
    monkeypatch.setattr(GolfSearch, "method", GolfSearch.method._replace(most_rows=5))
    assert solve("golf", 2, wrap=True, must_play=False).verdict == "unknown"


def test_a_numbered_deal_that_is_over_at_once_is_lost():
    solutions = (solve("freecell", number, nodes=10, cells=0) for number in range(1, 300))
    assert ("lost", [], 0) in solutions


def test_a_deal_that_plays_itself_is_won():
    cards = sorted(NAMES, key=lambda name: -"A23456789TJQK".index(name[0]))
    deal = {"columns": [cards[number::8] for number in range(8)]}
    assert solve("freecell", deal, auto_foundation="safe") == ("won", [], 0)


@pytest.mark.slow
def test_the_seed_decides_the_redeals_after_a_given_deal():
    deal = one_game("la_belle_lucie", 1, auto_foundation="none").position(0)
    lines = {seed: solve("la_belle_lucie", deal, seed=seed).moves for seed in range(30)}
    won = {seed: moves for seed, moves in lines.items() if moves}
    assert len(set(map(tuple, won.values()))) > 1
    assert all(wins("la_belle_lucie", deal, moves, seed) for seed, moves in won.items())


@pytest.mark.parametrize(
    ("game", "arguments", "complaint"),
    [
        ("go_fish", {}, "not a solitaire"),
        ("golf", {"nodes": 0}, "nodes must be"),
        ("golf", {"memory": 1}, "memory must be"),
        ("golf", {"cells": 2}, "unknown option 'cells'"),
    ],
)
def test_bad_arguments_are_named(game, arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        solve(game, 1, **arguments)


def test_another_games_record_is_refused():
    with pytest.raises(TypeError, match="record of golf"):
        solver_for(GAMES["golf"]).solve(one_game("klondike", 1).state_of(0))


@pytest.mark.slow
def test_the_stored_verdicts_are_the_solvers():
    rule_sets = verdicts.read_rule_sets(verdicts.PATH)
    assert rule_sets
    for stored in rule_sets:
        game, numbers = GAMES[stored["game"]], np.arange(1, 2001, 200)
        known = verdicts.known_verdicts(game, game.options(**stored["options"]), numbers)
        found = [solve(game.name, n, nodes=20_000, **stored["options"]).verdict for n in numbers]
        decided = [pair for pair in zip(known, found, strict=True) if pair[1] != "unknown"]
        assert len(decided) >= 4 and all(old == new for old, new in decided)


def test_verdicts_are_stored_only_for_some_deals_and_rules():
    golf, deals = GAMES["golf"], np.array([2000, 2001, 10**9])
    same_game = golf.options(reward="win", thoughtful=True, max_steps=99)
    last = solve("golf", 2000).verdict
    assert verdicts.known_verdicts(golf, same_game, deals).tolist() == [last, "", ""]
    assert verdicts.known_verdicts(golf, golf.options(wrap=True), deals).tolist() == [""] * 3


def test_newer_verdicts_are_refused(tmp_path):
    (tmp_path / "verdicts.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(ValueError, match="version 2"):
        verdicts.read_rule_sets(tmp_path / "verdicts.json")
