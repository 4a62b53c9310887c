"""On a deal that it cannot win, the oracle brings home the most cards that it can find."""

import numpy as np
import pytest

from card_agents import evaluate
from card_agents.games import solver_for
from card_envs.games import GAMES
from tests.solvers.playing import OPEN, live_deals, one_game, solve_unpruned


def returns_of(agent, game, games, **options):
    return evaluate(agent, game, games, **options).returns[:, 0]


def best_of_every_line(batch):
    """The highest return from here, by the environment's own steps and with no table."""
    if batch.finished[0]:
        return 0.0
    here, best = batch.snapshot(), 0.0
    for action in np.flatnonzero(batch.current().action_mask[0]):
        batch.restore(here)
        reward = batch.step([action]).rewards[0, 0]
        best = max(best, reward + best_of_every_line(batch))
    return best


def test_golf_gets_the_optimum():
    assert returns_of("oracle", "golf", 60).mean() == pytest.approx(0.912, abs=5e-4)


def test_it_plays_for_cards_also_when_only_a_win_is_paid():
    paid_for_cards, paid_for_wins = (
        evaluate("oracle", "golf", 16, reward=reward) for reward in ("progress", "win")
    )
    assert (paid_for_cards.steps == paid_for_wins.steps).all()
    assert (paid_for_wins.returns == paid_for_wins.won).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("klondike", {"draw": 1, "passes": 1}),
        ("klondike", {"passes": 2, "worry_back": True, "auto_foundation": "safe"}),
        ("freecell", {"cells": 1}),
        ("golf", {"must_play": False, "kings_block": True}),
        ("la_belle_lucie", {"cycles": 2}),
        ("la_belle_lucie", {"cycles": 1, "merci": True}),
    ],
)
def test_the_unpruned_search_brings_no_more_cards_home(game, options):
    solver, random = solver_for(GAMES[game], nodes=20_000), np.random.default_rng(0)
    compared = 0
    for _, batch in live_deals(game, range(1, 41), **options):
        for _ in range(random.integers(30)):
            if not batch.finished[0]:
                batch.step([random.choice(np.flatnonzero(batch.current().action_mask[0]))])
        line, unpruned = (
            solver.best_line(batch.state_of(0)),
            solve_unpruned(solver, batch.state_of(0)),
        )
        if line.verdict == unpruned.verdict == "lost":
            assert line.score == unpruned.score
            compared += 1
    assert compared >= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("klondike", {"max_steps": 6, "no_repeat": True}),
        ("freecell", {"max_steps": 3, "cells": 1}),
        ("golf", {"max_steps": 6, "must_play": False}),
        ("la_belle_lucie", {"max_steps": 4}),
    ],
)
def test_it_makes_the_most_of_a_few_steps(game, options):
    best = [best_of_every_line(one_game(game, deal, **options)) for deal in range(1, 7)]
    assert returns_of("oracle,nodes=20000", game, 6, **options) == pytest.approx(best)
    assert max(best) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("klondike", {"max_steps": 150}),
        ("klondike", OPEN | {"no_repeat": True}),
        ("freecell", {"cells": 3, "no_repeat": True}),
        ("golf", {}),
        ("la_belle_lucie", {}),
    ],
)
def test_even_a_tiny_budget_never_ends_below_the_heuristic(game, options):
    oracle, heuristic = (
        returns_of(a, game, 12, **options) for a in ("oracle,nodes=30", "heuristic")
    )
    assert (oracle >= heuristic - 1e-9).all()
