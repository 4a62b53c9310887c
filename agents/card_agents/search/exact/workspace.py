"""All that one round of a search works on. It lies in arrays, so a round can pause and go on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_agents.search.exact.table import MOST_SLACK
from card_envs.compiled import Array, Bool, Float64, Int64, record, rule

WON, LOST, UNKNOWN, PAUSED = range(4)
NO_LAST_STEP = 1 << 40
# Python hears Ctrl-C only between compiled calls, so a call tries about this many moves.
MOVES_A_CALL = 1 << 15


class Round:
    # What is asked.
    level: Int64
    seed: Int64
    limit: Int64  # Of the nodes.
    last_step: Int64  # No line takes the game's count of steps past it.
    for_score: Bool  # Keep the moves that can raise the score, though they cannot win.
    endings_only: Bool  # A score counts only where the game ends.
    # How far it has come.
    is_cut: Bool  # Some line was too long to follow.
    nodes: Int64
    row: Int64  # Of the position to go on from.
    score: Float64  # The highest so far.
    best_row: Int64  # Of the position with that score, if the method keeps it.
    length: Int64  # Of the line that leads there.


ROUND = record(Round)


class Workspace(NamedTuple):
    games: Array  # The search starts from the first.
    notes: Array  # A row of int32 beside each of them.
    table: Array
    history: Array  # Positions to keep off.
    line: Array  # Empty if none is wanted.
    rounds: Array  # Of the one `Round`.


# Tries about so many more moves, and gives the verdict or PAUSED.
Kernel = Callable[[Workspace, int], int]


@rule
def begin(this: Any, level: int, seed: int, limit: int) -> None:
    """Start a round that looks for a win, however many steps it takes."""
    # By key, since Python calls this too, and takes microseconds to set a record's attribute.
    this["level"], this["seed"], this["limit"] = level, seed, limit
    this["for_score"] = this["endings_only"] = this["is_cut"] = False
    this["nodes"] = this["row"] = this["best_row"] = this["length"] = 0
    this["last_step"], this["score"] = NO_LAST_STEP, -np.inf


@rule
def spare_steps(this: Round, steps: int) -> int:
    """As the table's slack, so that a position is searched again when it is reached sooner."""
    return min(int(this.last_step - steps), MOST_SLACK)


@rule
def exhausted(this: Round) -> int:
    """The verdict when no move is left to try."""
    return UNKNOWN if this.is_cut else LOST
