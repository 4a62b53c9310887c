"""Long work is done in short compiled calls, between which Python hears Ctrl-C."""

import numpy as np
import pytest

import card_agents
from card_agents.games import solver_for, support_for
from card_agents.games.fifty_two import equity
from card_agents.search import leaves
from card_agents.search.exact import solver
from card_agents.search.exact.moves import MOST_MOVES
from card_agents.solvers import solve
from card_envs import make_batch
from card_envs.games import GAMES
from tests.solvers.playing import one_game, solve_unpruned

SEARCHES = [("klondike", {}), ("freecell", {"cells": 2}), ("golf", {}), ("la_belle_lucie", {})]


@pytest.mark.parametrize(("game", "options"), SEARCHES)
def test_pauses_change_no_solution(game, options, monkeypatch):
    def solutions(moves_a_call):
        monkeypatch.setattr(solver, "MOVES_A_CALL", moves_a_call)
        monkeypatch.setattr(solver, "_SLOTS_CLEARED_A_CALL", 100 * moves_a_call)
        return [solve(game, deal, nodes=30_000, **options) for deal in range(1, 7)]

    assert solutions(7) == solutions(10**9)


@pytest.mark.parametrize(
    ("game", "deal", "options"),
    [("freecell", 11982, {"group_moves": "single"}), ("golf", 1, {"must_play": False})],
)
def test_one_call_of_a_solver_searches_few_nodes(game, deal, options, monkeypatch):
    search, searched = support_for(GAMES[game]).value_search, []
    kernel = search.method.kernel_for(GAMES[game], search.method.tactics)

    def watched(space, tries):
        before = space.rounds[0].nodes
        verdict = kernel(space, tries)
        searched.append(space.rounds[0].nodes - before)
        return verdict

    monkeypatch.setattr(search, "method", search.method._replace(kernel_for=lambda *_: watched))
    record = one_game(game, deal, **options).state_of(0)
    solve_unpruned(solver_for(GAMES[game], nodes=100_000), record)
    assert max(searched) <= solver.MOVES_A_CALL + MOST_MOVES < sum(searched)


@pytest.mark.parametrize("game", ["klondike", "golf", "go_fish"])
def test_a_search_values_its_leaves_alike_in_slices(game, monkeypatch):
    agent, batch = card_agents.load("search", game), make_batch(game, seed=0)
    batch.reset()

    def values(moves_a_call):
        monkeypatch.setattr(leaves, "MOVES_A_CALL", moves_a_call)
        worlds = np.empty((12, 1), batch.records.dtype)
        for number in range(len(worlds)):
            batch.resample_hidden(0, number)
            worlds[number] = batch.records
        found, nodes = agent.leaf_value(worlds, 0)
        return found.tolist(), nodes

    assert values(1) == values(10**9)


def test_equities_are_alike_in_slices(monkeypatch):
    def chances(deals_a_call):
        monkeypatch.setattr(equity, "_DEALS_A_CALL", deals_a_call)
        hands = ["AS AD 7H 4C 2D", "KS QD 8H 4C 3D"]
        return equity.hand_equity(hands, 2, samples=50).one_deck.tolist()

    assert chances(7) == chances(10**9)
