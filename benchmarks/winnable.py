"""Solve the first numbered deals under each published rule set, and print the winnable shares.

python benchmarks/winnable.py                 # the stored verdicts, as a table
python benchmarks/winnable.py --solve golf    # solve again and store; `all` for every row
"""

import json
from collections import Counter
from typing import Any

import click
from tqdm import tqdm

from card_agents.files.formats import VERDICTS
from card_agents.files.writing import replacing
from card_agents.solvers import verdicts
from card_agents.solvers.deals import solve_each
from card_agents.stats.intervals import share_interval
from card_envs.games import find_game

DEALS = 2000
OPEN = {"passes": None, "worry_back": True, "auto_foundation": "none"}
ROWS: dict[str, tuple[str, dict[str, Any]]] = {
    "klondike": ("klondike", {}),
    "klondike-one-pass": ("klondike", {"draw": 1, "passes": 1}),
    "klondike-unlimited": ("klondike", {"passes": None}),
    "klondike-open": ("klondike", OPEN),
    "klondike-open-no-worry": ("klondike", OPEN | {"worry_back": False}),
    "klondike-open-draw-one": ("klondike", OPEN | {"draw": 1}),
    "freecell": ("freecell", {}),
    "freecell-supermove": ("freecell", {"group_moves": "supermove"}),
    **{
        f"freecell-{cells}-cells": ("freecell", {"group_moves": "supermove", "cells": cells})
        for cells in (3, 2, 1, 0)
    },
    "golf": ("golf", {}),
    "golf-free-draw": ("golf", {"must_play": False}),
    "la_belle_lucie": ("la_belle_lucie", {}),
}


def solve_row(name: str, nodes: int) -> dict[str, Any]:
    game, options = ROWS[name]
    solutions = solve_each(game, range(1, DEALS + 1), nodes=nodes, **options)
    letters = "".join(each.verdict[0] for each in tqdm(solutions, name, DEALS, leave=False))
    deciding = verdicts.deciding_options(find_game(game).options(**options))
    return {"name": name, "game": game, "options": deciding, "nodes": nodes, "verdicts": letters}


def describe(row: dict[str, Any]) -> str:
    tally, deals = Counter(row["verdicts"]), len(row["verdicts"])
    low, high = (
        share_interval(tally["w"], deals)[0],
        share_interval(tally["w"] + tally["u"], deals)[1],
    )
    counts = " | ".join(f"{tally[letter]:,}" for letter in verdicts.LETTERS)
    return f"| {row['name']} | {counts} | {100 * low:.1f} to {high:.1%} | {row['nodes']:,} |"


@click.command(help=__doc__)
@click.option("--solve", "names", multiple=True, type=click.Choice([*ROWS, "all"]))
@click.option("--nodes", type=int, default=5_000_000, show_default=True)
def main(names: tuple[str, ...], nodes: int) -> None:
    stored = {row["name"]: row for row in verdicts.read_rule_sets(verdicts.PATH)}
    for name in ROWS if "all" in names else names:
        stored[name] = solve_row(name, nodes)
        rule_sets = [stored[each] for each in ROWS if each in stored]
        text = json.dumps({**VERDICTS.label, "rule_sets": rule_sets}, indent=1)
        with replacing(verdicts.PATH) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
    click.echo("| rules | won | lost | unknown | 95% interval | nodes |\n" + "| --- " * 6 + "|")
    for name in ROWS:
        if name in stored:
            click.echo(describe(stored[name]))


if __name__ == "__main__":
    main()
