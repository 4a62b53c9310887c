"""The share of the first numbered deals that can be won, from the stored verdicts."""

import json
from collections import Counter
from typing import Any

import click
from tqdm import tqdm

from card_agents.files.formats import VERDICTS
from card_agents.files.tables import markdown_table
from card_agents.files.writing import write_text
from card_agents.solvers import verdicts
from card_agents.solvers.deals import solve_each
from card_agents.stats.intervals import share_interval
from card_envs.games import find_game
from shared.manual import Bench, benchmark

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
# The number in brackets is that of the source under the table.
PUBLISHED = {
    "klondike-open": "81.945% (1)",
    "klondike-open-no-worry": "81.524% (1)",
    "klondike-open-draw-one": "90.480% (1)",
    "freecell-supermove": "99.997% (2)",
    "freecell-3-cells": "99.38% (2)",
    "freecell-2-cells": "79.32% (2)",
    "freecell-1-cells": "19.65% (2)",
    "freecell-0-cells": "0.22% (2)",
}
SOLVE = click.Option(
    ["--solve"],
    multiple=True,
    type=click.Choice([*ROWS, "all"]),
    help="First solve this row's deals again, and store the verdicts.",
)


def solve_row(bench: Bench, name: str) -> dict[str, Any]:
    game, options = ROWS[name]
    deals, nodes = bench.size(
        (2000, 500_000 if game == "klondike" else 5_000_000), tiny=(10, 10**6)
    )
    solutions = solve_each(game, range(1, deals + 1), nodes=nodes, **options)
    letters = "".join(each.verdict[0] for each in tqdm(solutions, name, deals, leave=False))
    deciding = verdicts.deciding_options(find_game(game).options(**options))
    return {"name": name, "game": game, "options": deciding, "nodes": nodes, "verdicts": letters}


def cells(row: dict[str, Any]) -> list[str]:
    tally, deals = Counter(row["verdicts"]), len(row["verdicts"])
    low = share_interval(tally["w"], deals)[0]
    high = share_interval(tally["w"] + tally["u"], deals)[1]
    counts = (f"{tally[letter]:,}" for letter in verdicts.LETTERS)
    published = PUBLISHED.get(row["name"], "")
    return [row["name"], *counts, f"{low:.1%} to {high:.1%}", f"{row['nodes']:,}", published]


def shares(bench: Bench) -> str:
    stored = {row["name"]: row for row in verdicts.read_rule_sets(verdicts.PATH)}
    for name in ROWS if "all" in bench.given["solve"] else bench.given["solve"]:
        stored[name] = solve_row(bench, name)
        rule_sets = [stored[each] for each in ROWS if each in stored]
        text = json.dumps({**VERDICTS.label, "rule_sets": rule_sets}, indent=1)
        write_text(bench.destination(verdicts.PATH), text + "\n")
    heading = "rules", "won", "lost", "unknown", "95% interval", "nodes", "published"
    return markdown_table(heading, (cells(stored[name]) for name in ROWS if name in stored))


BLOCKS = {"shares": shares}
main = benchmark(__file__, __doc__, BLOCKS, SOLVE)

if __name__ == "__main__":
    main()
