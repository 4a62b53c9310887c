"""Adding games to a file as they are played."""

import contextlib
import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from filelock import lock_descriptor

from card_agents.evaluation.table import Table, Watcher
from card_agents.files.reading import decode
from card_agents.files.writing import in_use, naming
from card_agents.records.format import Record
from card_envs import Batch
from card_envs.compiled import Array
from card_envs.errors import InputError

_PLACES = 4  # Of a probability.
_LONGEST_LINE = 1 << 24


class Recorder(Watcher):
    """Adds games to the end of a JSON Lines file. Use it in a `with` block.

    Args:
        path: The file. It is made if it is missing, and the games that it holds are kept.

    Attributes:
        games: How many games this recorder has saved.

    Raises:
        InputError: On entering the block, if another process is writing to the file, or if the
            file's last line is no whole game.

    Example:
        >>> with Recorder("games.jsonl") as recorder:
        ...     recorder.save(Record("golf", {}, seed=0, deal=1, moves=["draw"]))
    """

    wants_probabilities = True

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.games = 0
        self._records: list[Record] = []
        self._saved = 0
        self._waiting: list[tuple[int, str]] = []  # Each game's seed and line.
        self._draft = b""  # The file's last line, while `save_so_far` may still replace it.
        self._earlier = Counter[bytes]()  # The lines of a run that was cut off, and now goes on.

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._is_stream = self.path.exists() and not self.path.is_file()  # Such as a pipe.
        with contextlib.ExitStack() as on_failure:
            self._file = on_failure.enter_context(_opened(self.path, self._is_stream))
            self._line_end = b""
            if not self._is_stream:
                _lock(self._file, self.path)
                self._line_end = _missing_line_end(self._file, self.path)
            on_failure.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        with naming(self.path), self._file:
            self.part_ended()
            if self._is_stream:
                self._file.write(self._draft)

    def resume(self) -> None:
        """Leave out the games of a table that the file holds already."""
        self._file.seek(0)
        self._earlier.update(line.strip() for line in self._file)

    def save(self, record: Record) -> None:
        """Add one game to the file.

        Args:
            record: The game.
        """
        self._write(record.as_line())

    def save_so_far(self, record: Record) -> None:
        """Save a game that goes on, in place of what the last such call saved.

        The file holds whole games after each step here, so a kill or a full disk loses no move
        that was saved before.

        Args:
            record: The game, with the moves that were made so far.
        """
        line, old = record.as_line().encode(), self._draft
        if self._is_stream:
            self._draft = line  # A stream takes nothing back, so it gets only the last.
            return
        with naming(self.path):
            if not old:
                self.save(record)
            else:
                start = self._file.seek(0, os.SEEK_END) - len(old)
                self._file.write(b" " * (len(line) - len(old)))  # Room is claimed first.
                self._file.seek(start)
                self._file.write(line.ljust(len(old)))
                self._file.seek(start + len(line))
                self._file.truncate()
        self._draft = line

    def _write(self, line: str) -> None:
        with naming(self.path):
            self._file.write(self._line_end + line.encode())
            self._file.flush()
        self._line_end = b""
        self.games += 1

    def _write_unless_saved(self, line: str) -> None:
        if self._earlier[known := line.strip().encode()]:
            self._earlier[known] -= 1
        else:
            self._write(line)

    def dealt(self, table: Table, seeds: Sequence[int], deals: Sequence[int] | None) -> None:
        batch, options = table.batch, table.batch.options.as_dict()
        self._records = [
            Record(batch.game.name, options, int(seed), None if deals is None else int(deals[row]))
            for row, seed in enumerate(seeds)
        ]
        self._probabilities: list[list[dict[str, float] | None]] = [[] for _ in seeds]
        self._notes: list[list[dict[str, Any] | None]] = [[] for _ in seeds]
        self._returns = np.zeros((batch.num_envs, batch.num_players))
        self._saved = 0
        for record, numbers in zip(self._records, table.seating, strict=True):
            record.agents = [table.agents[number].name for number in numbers]

    def chose(self, table: Table, rows: Array) -> None:
        batch = table.batch
        for row in rows.tolist():
            state, probabilities = batch.state_of(row), table.probabilities[row]
            move = batch.game.notation.move_name(state, int(table.actions[row]))
            self._records[row].moves.append(sys.intern(move))
            is_known = not np.isnan(probabilities[0])
            named = name_probabilities(batch, state, probabilities) if is_known else None
            self._probabilities[row].append(named)
            self._notes[row].append(table.notes[row].as_dict() if row in table.notes else None)

    def moved(self, table: Table, rows: Array) -> None:
        batch, step = table.batch, table.step
        self._returns += step.rewards
        over = step.terminated | step.truncated
        while (row := self._saved) < len(over) and over[row]:
            record = self._records[row]
            record.returns = rounded_returns(self._returns[row])
            record.probabilities, record.notes = self._probabilities[row], self._notes[row]
            if batch.game.solitaire:
                self._write_unless_saved(record.as_line())
            else:
                self._waiting.append((record.seed, record.as_line()))
            record.moves.clear()
            record.probabilities.clear()
            record.notes.clear()
            self._saved += 1

    def part_ended(self) -> None:
        """A table's games have waited until now, so that they go in order of deal and seat."""
        waiting, self._waiting = self._waiting, []
        for _, line in sorted(waiting, key=lambda each: each[0]):
            self._write_unless_saved(line)


def name_probabilities(batch: Batch, state: Any, probabilities: Array) -> dict[str, float]:
    """One game's probabilities by move name, without those that round to nothing."""
    rounded = np.round(probabilities.astype(np.float64), _PLACES)
    return {
        sys.intern(batch.game.notation.move_name(state, action)): rounded.item(action)
        for action in np.flatnonzero(rounded > 0).tolist()
    }


def rounded_returns(returns: Array) -> list[float]:
    """Without the dust that summing leaves, and with no negative zero."""
    return [round(value, 9) + 0.0 for value in returns.tolist()]


def _opened(path: Path, is_stream: bool) -> BinaryIO:
    if is_stream:
        return path.open("ab")
    # No mode of `open` both makes a missing file and lets an old one be changed in place.
    return open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o666))


def _lock(file: BinaryIO, path: Path) -> None:
    """The lock is on the file itself, since its folder may be read-only. Closing frees it."""
    with contextlib.suppress(OSError):  # Some network disks have no locks.
        if not lock_descriptor(file.fileno(), blocking=False):
            raise in_use(path)


def _missing_line_end(file: BinaryIO, path: Path) -> bytes:
    """What must come before a further line. Only a file that ends in a whole game gets one."""
    file.seek(max(file.seek(0, os.SEEK_END) - _LONGEST_LINE, 0))
    tail = file.read()
    if not tail.strip():
        return b""
    refusal = InputError(
        f"cannot add games to {path}: its last line is not a whole saved game in UTF-8. "
        "Choose another file, or remove the line if it was cut off"
    )
    if b"\0" in tail:  # UTF-16 can be read, but UTF-8 cannot be added to it.
        raise refusal
    try:
        Record.of(json.loads(decode(tail.rstrip().rpartition(b"\n")[2], path)))
    except (ValueError, TypeError, RecursionError) as error:
        raise refusal from error
    return b"" if tail.endswith(b"\n") else b"\n"
