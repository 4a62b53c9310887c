"""Grading the moves of saved games."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from card_agents.grading.graders import EQUILIBRIUM, Grade, grade_decisions
from card_agents.grading.grades import Grades, Seat
from card_agents.records.format import Record, read_records, require_player
from card_agents.records.replay import Replay, ReplayedMove
from card_agents.stats.heavy_tails import can_run_away
from card_agents.stats.intervals import Rows
from card_envs import Snapshot
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.options import Whole

WORLDS = Whole(2, 100_000, or_none=True)
# A move is a mistake if it surely loses so much: in antes, and in any other unit.
LEAST_MISTAKE_IN_ANTES, LEAST_MISTAKE = 0.1, 0.01
_DECISIONS_AT_ONCE = 2**15
Games = Sequence[tuple[int, Record]]  # Each with its line in the file.


class _Decision(NamedTuple):
    position: Snapshot
    move: ReplayedMove
    line: int
    record: Record
    place: int  # Among the record's moves.
    player: str


def grade(
    path: str | os.PathLike[str],
    player: str | None = None,
    *,
    worlds: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Grades:
    """Find the value of each legal move in saved games, and what each chosen move lost.

    A grade uses only what the player could know. In Fifty-Two it is in antes, against the agent
    `equilibrium`. In the other games it comes from the worlds of `search`, or from the solver
    where a solitaire lies open. A move with no alternative is left out.

    Args:
        path: A file that `play --record` or `eval --record` has written.
        player: The name of the player to grade, or a subject's id. By default all are graded.
        worlds: How many worlds value each move, where there is a search. The default is 200 at a
            table, and 32 in a solitaire.
        seed: The seed of those worlds.
        progress: Whether to show a progress bar.

    Returns:
        A `Grades`, with a row for each move and for each player.

    Raises:
        InputError: The file has no such player, no move to grade, or a move that is not legal.

    Example:
        >>> grades = grade("games.jsonl", "human")  # doctest: +SKIP
        >>> grades.write("grades.csv")  # doctest: +SKIP
    """
    worlds, seed = WORLDS.check("worlds", worlds), read_seed(seed)
    saved = read_records(path := Path(path))
    fault = saved.fault_in(path)
    if not saved.games:
        raise InputError(fault or f"{path} holds no saved game")
    require_player(path, saved.games, player)
    games = [*zip(saved.lines, saved.games, strict=True)]
    if not (moves := grade_games(path, games, player, worlds, seed, progress)):
        raise InputError(f"{path} holds no move in which {player or 'a player'} had a choice")
    seats = [
        Seat(line, seat, name, record.game, record._start, can_run_away(record.options))
        for line, record in games
        for seat, name in _players_in(record, player).items()
    ]
    return Grades(moves, fault, seats)


def grade_games(
    path: Path,
    games: Games,
    player: str | None = None,
    worlds: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Rows:
    """A row for each decision."""
    rows, last_line = Rows(), 0
    with tqdm(total=len(games), unit="game", leave=False, delay=1, disable=not progress) as bar:
        for decisions in _in_groups(path, games, player):
            grades = grade_decisions([each.position for each in decisions], worlds, seed)
            for decision, found in zip(decisions, grades, strict=True):
                rows.append(_row(decision, found))
                bar.update(decision.line != last_line)
                last_line = decision.line
    return rows


def _players_in(record: Record, wanted: str | None) -> dict[int, str]:
    """The names in the seats to grade. A person with an id goes by that id."""
    both_names = zip(record._names(), record._names(record.subject), strict=True)
    return {seat: names[1] for seat, names in enumerate(both_names) if wanted in (None, *names)}


def _in_groups(path: Path, games: Games, player: str | None) -> Iterator[list[_Decision]]:
    """The decisions in the file's order. Those of a group have the same options."""
    group, replay = list[_Decision](), None
    for line, record in games:
        seats = _players_in(record, player)
        try:
            replay = Replay(record, after=replay)
            decisions = [
                _Decision(replay.batch.snapshot(), move, line, record, index, seats[seat])
                for index, move in enumerate(replay.turns())
                if len(move.legal) > 1 and (seat := int(move.state.player)) in seats
            ]
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from error
        if group and (
            len(group) >= _DECISIONS_AT_ONCE or group[0].position.options != replay.batch.options
        ):
            yield group
            group = []
        group += decisions
    if group:
        yield group


def _row(decision: _Decision, found: Grade) -> dict[str, Any]:
    (_, move, line, record, index, player), values = decision, found.values.tolist()
    seat, note = int(move.state.player), record._note_at(index)
    best = next((name for name, action in move.legal.items() if action == found.best), None)
    best_value = values[found.best] if best else math.nan
    loss = best_value - values[move.action]
    loss_error = None if found.loss_errors is None else found.loss_errors.item(move.action)
    least = LEAST_MISTAKE_IN_ANTES if found.method == EQUILIBRIUM else LEAST_MISTAKE
    return {
        "line": line,
        "game": record.game,
        "session_game": 1 + int(getattr(move.state, "games_played", 0)),
        "move_number": index + 1,
        "seat": seat,
        "player": player,
        "method": found.method,
        "move": move.move,
        "value": _figure(values[move.action]),
        "best_move": best,
        "best_value": _figure(best_value),
        "loss": _figure(loss),
        "loss_error": _figure(loss_error),
        "mistake": loss - 2 * (loss_error or 0) >= least,
        "off_path": found.off_path,
        "seconds": note.seconds,
        "unclear": note.unclear,
        "values": _by_name(values, move),
        "errors": None if found.errors is None else _by_name(found.errors.tolist(), move),
    }


def _by_name(by_action: list[float], move: ReplayedMove) -> dict[str, float | None]:
    return {name: _figure(by_action[action]) for name, action in move.legal.items()}


def _figure(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(value, 6) + 0.0
