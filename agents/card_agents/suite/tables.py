"""The suite's figures as tables, for a terminal, Markdown, LaTeX and spreadsheets."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from card_agents.files.formats import SUITE
from card_agents.files.tables import TextTable, latex_table, markdown_table
from card_agents.stats.figures import with_interval
from card_agents.stats.intervals import Rows
from card_agents.suite.summary import ALL

Figures = Mapping[str, Any]
OVERSPENT, FAILED = "†", "failed"
_LABEL = f"{SUITE.key} {SUITE.version}"


class CaptionedTable(NamedTuple):
    caption: str
    rows: TextTable


def tables(whole: Figures) -> list[CaptionedTable]:
    found = [
        CaptionedTable(
            "Mean score on each task, with Student's 95% interval over seeds.", _by_task(whole)
        ),
        CaptionedTable(
            "Interquartile mean of the scores, with a 95% interval over seeds.",
            _by_group(whole, whole["interquartile_means"], "interquartile mean", "score"),
        ),
        CaptionedTable(
            "Probability of improvement, with a 95% interval over seeds.",
            _by_group(whole, whole["improvements"], "probability of improvement", "probability"),
        ),
    ]
    return [table for table in found if len(table.rows) > 1]


def notes(whole: Figures) -> list[str]:
    """What a reader of the tables has to know."""
    runs = whole["runs"]
    seeds: dict[str, int] = {}
    for row in whole["by_task"]:
        seeds[row["algorithm"]] = max(row["seeds"], seeds.get(row["algorithm"], 0))
    found = [
        f"Suite version {whole['suite_version']}, {whole['steps']:,} steps per run. "
        "Random play scores 0, and the agent heuristic scores 1."
    ]
    if seeds:
        found.append(f"Seeds: {', '.join(f'{name} {count}' for name, count in seeds.items())}.")
    if stored := dict.fromkeys(run["algorithm"] for run in runs if run["stored"]):
        found.append(f"Stored runs are used for {', '.join(stored)}.")
    if overspent := [run["steps_spent"] for run in runs if run["overspent"]]:
        found.append(
            f"{OVERSPENT} Overspent: {len(overspent)} of the runs, with up to "
            f"{max(overspent):,} steps."
        )
    if idle := dict.fromkeys(run["algorithm"] for run in runs if not run["steps_spent"]):
        found.append(
            f"Runs of {', '.join(idle)} took no step on the task's own environments, "
            "so whatever they learned from is uncounted."
        )
    if whole["failures"]:
        found.append(
            f"Failed: {len(whole['failures'])} of the runs. An algorithm gets no figure across "
            "tasks where it lacks a run."
        )
    return found


def label_of(whole: Figures, row: Figures) -> str:
    """The algorithm or algorithms of a figure across tasks. One that overspent there is marked."""
    tasks = {task["name"] for task in whole["tasks"] if row["tasks"] in (ALL, task["track"])}
    marked = {
        run["algorithm"] for run in whole["runs"] if run["overspent"] and run["task"] in tasks
    }
    names = [row[key] for key in ("algorithm", "over") if key in row]
    return " over ".join(name + OVERSPENT * (name in marked) for name in names)


def in_order(whole: Figures, rows: Rows) -> Rows:
    return sorted(rows, key=lambda row: whole["algorithms"].index(row["algorithm"]))


def _by_task(whole: Figures) -> TextTable:
    cells = {
        (row["task"], row["algorithm"]): with_interval(row, "score", "z.2f")
        + OVERSPENT * row["overspent"]
        for row in whole["by_task"]
    }
    cells |= {(each["task"], each["algorithm"]): FAILED for each in whole["failures"]}
    names = whole["algorithms"]
    return [["task", "track", *names]] + [
        [task["name"], task["track"], *(cells[task["name"], name] for name in names)]
        for task in whole["tasks"]
    ]


def _by_group(whole: Figures, rows: Rows, heading: str, figure: str) -> TextTable:
    groups = list(dict.fromkeys(row["tasks"] for row in rows))
    by_label: dict[str, dict[str, str]] = {}
    for row in in_order(whole, rows):
        label = label_of(whole, row)
        cell = with_interval(row, figure, "z.2f") + OVERSPENT * (OVERSPENT in label)
        by_label.setdefault(label.replace(OVERSPENT, ""), {})[row["tasks"]] = cell
    return [[heading, *(f"{group} tasks" for group in groups)]] + [
        [label, *(cells.get(group, FAILED) for group in groups)]
        for label, cells in by_label.items()
    ]


def markdown(whole: Figures) -> str:
    blocks = []
    for caption, (heading, *rows) in tables(whole):
        blocks += [caption, markdown_table(heading, rows)]
    blocks += [*notes(whole), f"<!-- {_LABEL} -->"]
    # A name is a Python name, and an underscore within a word is plain text already.
    return re.sub(r"(?<![^\W_])_|_(?![^\W_])", r"\\_", "\n\n".join(blocks)) + "\n"


def latex(whole: Figures) -> str:
    blocks = [f"% {_LABEL}. Needs the packages adjustbox and booktabs."]
    for number, (caption, rows) in enumerate(tables(whole)):
        blocks.append(latex_table(" ".join([caption, *([] if number else notes(whole))]), rows))
    return re.sub(r"-(?=\d)", "$-$", "\n".join(blocks)).replace(OVERSPENT, r"$^\dagger$")


def run_rows(whole: Figures) -> Rows:
    return [run | _about(whole) for run in whole["runs"]]


def matrix_rows(whole: Figures) -> Rows:
    """A row for each seed of each algorithm, and a column for each task. A failed run is blank."""
    blanks = dict.fromkeys(task["name"] for task in whole["tasks"])
    rows: dict[tuple[str, int], dict[str, Any]] = {}
    for run in [*whole["runs"], *whole["failures"]]:
        name, seed = run["algorithm"], run["seed"]
        blank = {"algorithm": name, "seed": seed, **blanks, "overspent": False, **_about(whole)}
        row = rows.setdefault((name, seed), blank)
        row[run["task"]] = run.get("score")
        row["overspent"] |= run.get("overspent", False)
    return in_order(whole, [rows[key] for key in sorted(rows)])


def summary_rows(whole: Figures) -> Rows:
    """A row for each figure of the tables."""
    parts: Sequence[tuple[str, str, Rows]] = (
        ("mean_score", "score", whole["by_task"]),
        ("interquartile_mean", "score", whole["interquartile_means"]),
        ("probability_of_improvement", "probability", whole["improvements"]),
    )
    rows = []
    for figure, key, listed in parts:
        for each in listed:
            low, high = each[f"{key}_interval"] or (None, None)
            overspent = each["overspent"] if "task" in each else OVERSPENT in label_of(whole, each)
            row = {"figure": figure, "algorithm": each["algorithm"], "over": each.get("over")}
            row |= {"tasks": each.get("task") or each["tasks"], "value": each[key]}
            rows.append(row | {"low": low, "high": high, "overspent": overspent} | _about(whole))
    return rows


def _about(whole: Figures) -> dict[str, Any]:
    return {"steps": whole["steps"], "suite_version": whole["suite_version"], **SUITE.label}
