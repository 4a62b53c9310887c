"""`card-envs grade`."""

from pathlib import Path
from typing import Any

import click

from card_agents.cli.common import json_flag, print_json, print_tables, seed_flag
from card_agents.cli.outputs import check_apart
from card_agents.files.tables import TextTable, with_column
from card_agents.grading.graders import WORLDS_AT_A_TABLE, WORLDS_IN_A_SOLITAIRE
from card_agents.grading.grades import Grades, check_destination
from card_agents.grading.saved_games import grade
from card_agents.stats.figures import with_interval

_WORST_SHOWN = 5
_METHODS = {
    "equilibrium": "By equilibrium, a loss is in antes, against that agent's play and ranges.",
    "search": "By search, a loss is an estimate: of the return at a table, and of the chance to "
    "win in a solitaire.",
    "solver": "By the solver, a move loses 1 if it turns a game that can be won into a lost one.",
}
_INTERVALS = "Intervals are 95%. There is none for too few games, or if a few huge pots may decide."
_COUNTS = {"ungraded": "not graded", "off_path": "off the path", "unclear": "unclear replies"}
_OFF_PATH = (
    "Off the path, an opponent has made a move that equilibrium never makes. That move is taken "
    "for a slip that any hand is as likely to make, and the opponent for equilibrium after it."
)


@click.command("grade")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--player", metavar="NAME", help="A name or a subject's id.  [default: all]")
@click.option(
    "--worlds",
    type=int,
    help="How many worlds value each move, where there is a search.  "
    f"[default: {WORLDS_AT_A_TABLE}; {WORLDS_IN_A_SOLITAIRE} in a solitaire]",
)
@click.option(
    "--out",
    "outs",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="Write every move's grade to a .csv or a .json file.",
)
@seed_flag
@json_flag
def command(file: Path, outs: tuple[Path, ...], as_json: bool, **settings: Any) -> None:
    """Find what each move of saved games lost, compared with the best move."""
    check_apart(outs, "FILE", file)
    for out in outs:
        check_destination(out)
    grades = grade(file, progress=True, **settings)
    if grades.fault:
        click.echo(f"card-envs: {grades.fault}", err=True)
    try:
        for out in outs:
            grades.write(out)
    finally:  # If the disk is full, the figures are not lost.
        if as_json:
            print_json(grades.summary())
        else:
            _print_summary(grades)


def _print_summary(grades: Grades) -> None:
    print_tables(*(table for table in (_players(grades), _worst(grades)) if len(table) > 1))
    used = {move["method"] for move in grades.moves}
    lines = [line for method, line in _METHODS.items() if method in used]
    lines += [_OFF_PATH] * any(move["off_path"] for move in grades.moves)
    click.echo("\n".join(["", *lines, _INTERVALS]))


def _players(grades: Grades) -> TextTable:
    table = [["player", "game", "games", "moves", "mistakes", "loss per move", "loss per game"]]
    for row in grades.players:
        counts = (f"{row[name]:,}" for name in ("games", "moves", "mistakes"))
        losses = (with_interval(row, name, "z.3f") for name in ("mean_loss", "loss_a_game"))
        table.append([row["player"], row["game"], *counts, *losses])
    for name, heading in _COUNTS.items():
        cells = [f"{row[name]:,}" if row[name] else "" for row in grades.players]
        table = with_column(table, heading, cells)
    return table


def _worst(grades: Grades) -> TextTable:
    mistakes = sorted((m for m in grades.moves if m["mistake"]), key=lambda move: -move["loss"])
    table = [["worst moves", "line", "move number", "played", "best", "loss"]]
    for move in mistakes[:_WORST_SHOWN]:
        cells = (move[key] for key in ("player", "line", "move_number", "move", "best_move"))
        error = f" ± {move['loss_error']:.3f}" if move["loss_error"] else ""
        table.append([*map(str, cells), f"{move['loss']:.3f}{error}"])
    return table
