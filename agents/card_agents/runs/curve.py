"""A run's learning curve: a CSV file that is read and written by its headings.

People open it in a spreadsheet and save it again, so it may come back in another layout.
"""

import csv
import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from card_agents.files.formats import CURVE
from card_agents.files.reading import read_typed
from card_agents.files.writing import naming, write_text
from card_envs.errors import InputError
from card_envs.options import unknown

_COUNTS = ("steps", "games")
_FIGURES = (*_COUNTS, "seconds", "win_rate", "mean_return", "loss")
_COLUMNS = (*_FIGURES, CURVE.key)
_SEPARATORS = ",;\t|"
_MOST_BYTES = 1 << 30
_COUNT = re.compile(r"(\d{1,15})([.,]00?)?")  # Not 8.000, which may be eight or eight thousand.

Row = dict[str, Any]


class Curve:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._headings: list[str] = []
        self._stamp: tuple[int, int] | None = None  # Of the file as this object left it.

    def read(self) -> list[dict[str, float]]:
        """The rows in the order of their steps, without their empty cells."""
        rows = self.rows()
        for name in dict.fromkeys(name for row in rows for name in row if name not in _COLUMNS):
            fault = unknown("column", name, _FIGURES)
            warnings.warn(f"a part of {self.path} is ignored: {fault}", stacklevel=3)
        return [
            {name: float(cell) for name, cell in row.items() if name in _FIGURES and cell != ""}
            for row in rows
        ]

    def rewind(self, steps: int) -> None:
        """Drop the rows that a killed run wrote after its last checkpoint."""
        self._write([row for row in self.rows() if row["steps"] <= steps])

    def extend(self, steps: int, figures: Mapping[str, float | None]) -> None:
        row: Row = {"steps": steps}
        for name, value in figures.items():
            row[name] = "" if value is None else value if name in _COUNTS else f"{value:.7g}"
        row |= CURVE.label
        if self._stamp != self._stamp_now() or not row.keys() <= set(self._headings):
            self._write([*self.rows(), row])
            return
        with naming(self.path), self.path.open("a", newline="", encoding="utf-8") as file:
            csv.DictWriter(file, self._headings, lineterminator="\n").writerow(row)
        self._stamp = self._stamp_now()

    def rows(self) -> list[Row]:
        """Each row's checked cells by heading, with any columns that a user has added."""
        text = read_typed(self.path, _MOST_BYTES, may_be_cut=True) if self.path.exists() else ""
        lines = io.StringIO(text).readlines()
        if len(lines) < 2:  # Not even one row was written.
            return []
        title_lines, separator = self._find_headings(lines)
        reader, rows = csv.reader(lines[title_lines:], delimiter=separator), []
        try:
            headings = [_heading(cell) for cell in next(reader)]
            if repeated := [name for name in headings if name and headings.count(name) > 1]:
                raise InputError(f"the heading {repeated[0]!r:.40} is given twice")
            for cells in reader:
                is_open = title_lines + reader.line_num == len(lines) and not text.endswith("\n")
                if any(map(str.strip, cells)) and not (is_open and _was_cut(headings, cells)):
                    rows.append(_row(headings, cells, decimal_comma=separator != ","))
        except (InputError, csv.Error) as error:
            line = title_lines + reader.line_num
            raise InputError(f"{self.path}, line {line}: {error}") from None
        for version in {row.get(CURVE.key) or 1 for row in rows}:  # Without the column it is 1.
            CURVE.check(version, self.path)
        return sorted(rows, key=lambda row: row["steps"])

    def _find_headings(self, lines: list[str]) -> tuple[int, str]:
        """How many lines stand above the headings, and what separates the cells."""
        for number, line in enumerate(lines):
            for separator in _SEPARATORS:
                if "steps" in (_heading(cell.strip().strip('"')) for cell in line.split(separator)):
                    return number, separator
        raise InputError(f"{self.path} has no line of headings with the column 'steps'")

    def _write(self, rows: list[Row]) -> None:
        rows = [row | CURVE.label for row in rows]
        names = dict.fromkeys(name for row in rows for name in row if name != CURVE.key)
        # The version comes last, so that a row which is cut short is known by it.
        self._headings = [*names, CURVE.key]
        text = io.StringIO()
        writer = csv.DictWriter(text, self._headings, lineterminator="\n")
        if rows:
            writer.writeheader()
            writer.writerows(rows)
        write_text(self.path, text.getvalue())
        self._stamp = self._stamp_now()

    def _stamp_now(self) -> tuple[int, int] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns


def _heading(cell: str) -> str:
    """`Win rate` is `win_rate`. A heading that is not ours stays as it is."""
    ours = re.sub(r"[\s-]+", "_", cell.strip().lower())
    return ours if ours in _COLUMNS else cell.strip()


def _was_cut(headings: list[str], cells: list[str]) -> bool:
    """Whether a last row without a line end is one that a kill has cut short."""
    return len(cells) < len(headings) or (headings[-1] == CURVE.key and not cells[-1])


def _row(headings: list[str], cells: list[str], decimal_comma: bool) -> Row:
    if any(map(str.strip, cells[len(headings) :])):
        raise InputError(f"the row has {len(cells)} cells under {len(headings)} headings")
    row: Row = {}
    for name, cell in zip(headings, map(str.strip, cells), strict=False):
        if name in _COLUMNS and cell:
            row[name] = _number(name, cell, decimal_comma)
        elif name or cell:
            row[name] = cell
    if row.get("steps", "") == "":
        raise InputError("there is no number of steps")
    return row


def _number(name: str, cell: str, decimal_comma: bool) -> int | str:
    """A count as a number. Any other figure stays text, so that it is written back as it was."""
    if name in _COUNTS:
        if not (count := _COUNT.fullmatch(cell)):
            raise InputError(f"{name} is {cell!r:.40}: write a whole number in digits alone")
        return int(count[1])
    plain = (cell.replace(",", ".") if decimal_comma else cell).replace("−", "-")
    try:
        float(plain)
    except ValueError:
        raise InputError(f"{name} is {cell!r:.40}: write a plain number") from None
    return plain
