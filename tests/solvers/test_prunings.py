"""Under every option: a won line wins in the environment, and no pruning loses a win."""

from collections import Counter

import numpy as np
import pytest

from card_agents.games import solver_for
from card_agents.solvers import solve
from card_envs.games import GAMES
from tests.cases import SOLITAIRES, cases
from tests.solvers.playing import OPEN, live_deals, lost_by_one_move, solve_unpruned, wins


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(SOLITAIRES))
def test_a_won_line_wins_in_the_environment(game, options):
    options = options | {"max_steps": 1000}
    won = 0
    for number in range(1, 1000):
        solution = solve(game, number, nodes=20_000, **options)
        if solution.verdict == "won":
            assert wins(game, number, solution.moves, **options)
            won += 1
        if won == 3:
            break
    assert won


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("klondike", {}),
        ("klondike", {"passes": None}),
        ("klondike", {"passes": 2, "worry_back": True, "auto_foundation": "safe"}),
        ("klondike", {"draw": 1, "passes": 1, "auto_foundation": "safe"}),
        ("klondike", {"draw": 1, "passes": 2, "auto_foundation": "none"}),
        ("klondike", {"draw": 1, "passes": None}),
        ("klondike", OPEN),
        ("freecell", {"cells": 2}),
        ("freecell", {"cells": 2, "group_moves": "supermove"}),
        ("freecell", {"cells": 2, "group_moves": "single", "auto_foundation": "safe"}),
        ("golf", {}),
        ("golf", {"must_play": False, "wrap": True}),
        ("golf", {"must_play": False, "kings_block": True}),
        ("la_belle_lucie", {"cycles": 2, "auto_foundation": "none"}),
        ("la_belle_lucie", {"cycles": 1, "merci": True, "layout": "classic"}),
    ],
)
def test_the_unpruned_search_wins_no_position_that_is_called_lost(game, options):
    solver, random = solver_for(GAMES[game], nodes=20_000), np.random.default_rng(0)
    verdicts = Counter()
    for _, batch in live_deals(game, range(1, 400), **options):
        for record in lost_by_one_move(solver, batch, random, 60):
            verdicts[solve_unpruned(solver, record).verdict] += 1
        if verdicts["lost"] >= 8:
            break
    assert verdicts["won"] == 0
    assert verdicts["lost"] >= 8


@pytest.mark.slow
@pytest.mark.parametrize("game", ["golf", "la_belle_lucie"])
def test_the_unpruned_search_gives_the_same_verdicts_on_whole_deals(game):
    options = {"cycles": 2} if game == "la_belle_lucie" else {}
    solver = solver_for(GAMES[game], nodes=100_000)
    records = [batch.state_of(0) for _, batch in live_deals(game, range(1, 41), **options)]
    pairs = Counter((solver.solve(r).verdict, solve_unpruned(solver, r).verdict) for r in records)
    assert pairs["won", "lost"] == pairs["lost", "won"] == 0
    assert pairs["won", "won"] > 3 and pairs["lost", "lost"] > 3


@pytest.mark.parametrize("number", [37, 67, 247])
def test_golf_draws_on_past_a_card_of_the_wastes_own_rank(number):
    solution = solve("golf", number, must_play=False)
    assert solution.verdict == "won"
    assert wins("golf", number, solution.moves, must_play=False)


@pytest.mark.parametrize("number", [1031, 1250])
def test_a_king_that_has_left_its_face_down_cards_makes_a_new_position(number):
    options = {"draw": 1, "passes": 1}
    assert wins("klondike", number, solve("klondike", number, **options).moves, **options)
