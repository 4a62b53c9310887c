"""Samples of other programs' verdicts."""

import json

import pytest

from card_agents.solvers import solve
from tests.solvers.playing import OPEN, wins


def rows_of(path, every):
    return [json.loads(line) for line in path.read_text().splitlines()[::every]]


def check(game, deal, winnable, **options):
    solution = solve(game, deal, nodes=2_000_000, **options)
    assert solution.verdict == ("won" if winnable else "lost")
    assert not winnable or wins(game, deal, solution.moves, **options)


@pytest.mark.parametrize(
    ("name", "group_moves"),
    [("freecell_ms.jsonl", "single"), ("freecell_ms_supermove.jsonl", "supermove")],
)
def test_freecell_agrees_with_freecell_solver(shared_data, name, group_moves):
    for row in rows_of(shared_data(name), 4):
        check("freecell", row["number"], row["solvable"], group_moves=group_moves)


@pytest.mark.slow
def test_freecell_needs_the_published_fewest_cells(shared_data):
    for line in shared_data("freecell_fewest_cells.txt").read_text().splitlines()[::2000]:
        number, cells = map(int, line.split())
        check("freecell", number, True, group_moves="supermove", cells=cells)
        check("freecell", number, False, group_moves="supermove", cells=cells - 1)


@pytest.mark.slow
def test_golf_agrees_with_black_hole_solver(shared_data):
    for row in rows_of(shared_data("golf.jsonl"), 1):
        for rules, winnable in row["solvable"].items():
            options = {} if rules == "plain" else {rules: True}
            check("golf", row["number"], winnable, must_play=False, **options)


@pytest.mark.slow
def test_klondike_agrees_with_solvitaire(shared_data):
    for row in rows_of(shared_data("klondike.jsonl"), 3):
        deal = {key: value for key, value in row.items() if key not in ("solvable", "moves")}
        check("klondike", deal, row["solvable"], **OPEN)
