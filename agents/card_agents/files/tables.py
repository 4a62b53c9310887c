"""Tables as CSV, text, Markdown and LaTeX."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import LATEX_ESCAPE_RULES, DataRow, TableFormat, tabulate

from card_agents.files.writing import replacing

_ROW = DataRow("| ", " | ", " |")
_MARKDOWN = TableFormat(
    None, lambda widths, _: "| --- " * len(widths) + "|", None, None, _ROW, _ROW, 0, None
)

TextTable = list[list[str]]  # The first row is the heading.


def plain_table(rows: Sequence[Sequence[str]]) -> str:
    """Rows of text in aligned columns, for a terminal."""
    return tabulate(rows, tablefmt="plain", disable_numparse=True)


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown. They are not padded, so that a changed cell changes one line."""
    return tabulate(rows, heading, tablefmt=_MARKDOWN, disable_numparse=True, stralign=None)


def with_column(table: TextTable, heading: str, cells: Sequence[str]) -> TextTable:
    """The table with a further column, unless that would be empty."""
    if not any(cells):
        return table
    return [[*row, cell] for row, cell in zip(table, [heading, *cells], strict=True)]


def latex_table(caption: str, label: str, rows: TextTable) -> str:
    """The caption and cells are plain text. It needs the packages adjustbox and booktabs."""
    sides = ["left", *["right"] * (len(rows[0]) - 1)]
    body = tabulate(rows, "firstrow", "latex_booktabs", disable_numparse=True, colalign=sides)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption.translate(str.maketrans(LATEX_ESCAPE_RULES))}}}",
        rf"\label{{{label}}}",
        r"\medskip",
        r"\begin{adjustbox}{max width=\linewidth}",
        body,
        r"\end{adjustbox}",
        r"\end{table}",
    ]
    # LaTeX would print each of these as a dash.
    return re.sub("-(?=-)", "-{}", "\n".join(lines)).replace("|", r"\textbar{}") + "\n"


def as_cell(value: Any) -> Any:
    """A value for a CSV file. Text that a spreadsheet would run gets an apostrophe first."""
    runs = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if runs else value


def flat_row(figures: Mapping[str, Any]) -> dict[str, Any]:
    """For a CSV file: an interval becomes two columns, and a dict or a list becomes JSON."""
    row: dict[str, Any] = {}
    for name, value in figures.items():
        if name.endswith("_interval"):
            stem = name.removesuffix("_interval")
            row[f"{stem}_low"], row[f"{stem}_high"] = value or (None, None)
        else:
            row[name] = json.dumps(value) if isinstance(value, dict | list) else value
    return row


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_cell, columns))
        writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)
