"""The suite's figures as tables, for a terminal, Markdown, LaTeX and spreadsheets."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from card_agents.files.formats import SUITE
from card_agents.files.tables import TextTable, latex_table, markdown_table
from card_agents.stats.figures import MISSING, with_interval
from card_agents.stats.intervals import Rows
from card_agents.suite.curves import point_at
from card_agents.suite.specs import TEST, our_tasks
from card_agents.suite.summary import MEASURES

Figures = Mapping[str, Any]
FAILED = "failed"
_LABEL = f"{SUITE.key} {SUITE.version}"
_IQM = "the interquartile mean (IQM)"
_BY_TASK = {
    "score": ("score", "Score at the end of training"),
    "score_at_a_tenth": ("score at a tenth", "Score at a tenth of the budget"),
    "area": ("area under the curve", "Area under the learning curve, as its mean score"),
}
_MOST_COLUMNS = 6  # With more algorithms, as in a grid, each gets a row.


class CaptionedTable(NamedTuple):
    name: str
    caption: str
    rows: TextTable


def tables(whole: Figures) -> list[CaptionedTable]:
    has_intervals = any(row["seeds"] > 1 for row in whole["by_task"])
    ending = ", with 95% intervals over seeds." if has_intervals else "."
    found = [
        (measure, f"{caption}: the mean on each task, and {_IQM}", by_task(whole, measure))
        for measure, (_, caption) in _BY_TASK.items()
        if measure == "score" or any(row[measure] is not None for row in whole["by_task"])
    ]
    found += [
        ("self_play", "The two parts of a score in self-play", self_play(whole)),
        ("improvement", "Probability of improvement", _improvements(whole)),
    ]
    return [CaptionedTable(name, text + ending, rows) for name, text, rows in found if rows[1:]]


def notes(whole: Figures) -> list[str]:
    """What a reader of the tables has to know."""
    runs, seeds = whole["runs"], dict[str, int]()
    for row in whole["by_task"]:
        seeds[row["algorithm"]] = max(row["seeds"], seeds.get(row["algorithm"], 0))
    deals = "test" if whole["split"] == TEST else "tuning"
    found = [
        f"Suite version {whole['suite_version']}, {whole['steps']:,} steps per run, scored on the "
        f"{deals} deals.",
        *(whole.get("notes") or _about_the_tasks(whole)),
    ]
    if seeds:
        found.append(f"Seeds: {_counts(seeds)}.")
    if whole["settings_tried"]:
        tried = _counts({_with_names(whole, k): n for k, n in whole["settings_tried"].items()})
        found.append(f"Settings tried in this folder, on the {deals} deals: {tried}.")
    if whole["stored"]:
        found.append(f"Stored runs, and the settings tried for them: {_counts(whole['stored'])}.")
    if idle := dict.fromkeys(run["algorithm"] for run in runs if not run["steps_spent"]):
        found.append(
            f"Runs of {'; '.join(idle)} took no step on the task's own environments, "
            "so whatever they learned from is uncounted."
        )
    if gaps := dict.fromkeys(
        run["algorithm"] for run in runs if run["curve"] and run["area"] is None
    ):
        found.append(
            f"Curves of {'; '.join(gaps)} lack points, since task.checkpoint(agent) was not called "
            f"in time for each. Call it at least every {point_at(1, whole['steps']):,} steps."
        )
    if whole["failures"]:
        found.append(
            f"Failed: {len(whole['failures'])} of the runs. An algorithm gets no figure across "
            "tasks where it lacks a run."
        )
    return found


def _about_the_tasks(whole: Figures) -> list[str]:
    tasks, ours = whole["tasks"], len(our_tasks())
    if whole["own_tasks"]:
        ends = (f"{task['zero']:.4g} and {task['one']:.4g} in {task['name']}" for task in tasks)
        return [f"The tasks are not the suite's. Scores 0 and 1 are the returns {'; '.join(ends)}."]
    scale = "The best blind policy scores 0, and the best built-in agent without search scores 1."
    some = f"The figures are of {len(tasks)} of the suite's {ours} tasks."
    return [some, scale] if len(tasks) < ours else [scale]


def _counts(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{count} for {name}" for name, count in counts.items())


def _with_names(whole: Figures, algorithm: str) -> str:
    """An algorithm, and the user's names under which the tables show it."""
    own = (name for name, label in whole["names"].items() if label.split(",")[0] == algorithm)
    names = dict.fromkeys(name.split(",")[0] for name in own)
    return f"{algorithm} (shown as {' and '.join(names)})" if names else algorithm


def label_of(row: Figures, between: str = " ") -> str:
    """The algorithm or algorithms of a figure across tasks."""
    return f"{between}over ".join(row[key] for key in ("algorithm", "over") if key in row)


def in_order(whole: Figures, rows: Rows) -> Rows:
    return sorted(rows, key=lambda row: whole["algorithms"].index(row["algorithm"]))


def by_task(whole: Figures, measure: str) -> TextTable:
    cells = {
        (r["task"], r["algorithm"]): with_interval(r, measure, "z.2f") for r in whole["by_task"]
    }
    cells |= {(each["task"], each["algorithm"]): FAILED for each in whole["failures"]}
    labels = [task["name"] for task in whole["tasks"]]
    for row in whole["interquartile_means"] if len(labels) > 1 else ():
        cells[f"IQM, {row['tasks']} tasks", row["algorithm"]] = with_interval(row, measure, "z.2f")
    labels += dict.fromkeys(label for label, _ in cells if label not in labels)
    names = whole["algorithms"]
    table = [[_BY_TASK[measure][0], *names]]
    table += [[label, *(cells.get((label, name), MISSING) for name in names)] for label in labels]
    return table if len(names) <= _MOST_COLUMNS else [list(row) for row in zip(*table, strict=True)]


def self_play(whole: Figures) -> TextTable:
    order = [task["name"] for task in whole["tasks"]]
    rows = [row for row in whole["by_task"] if row["exploitability"] is not None]
    figures = "mean_return", "exploitability"
    return [
        ["self-play", "algorithm", "return against unmet agents", "exploitability, at least"]
    ] + [
        [row["task"], row["algorithm"], *(with_interval(row, each, "z.3f") for each in figures)]
        for row in sorted(rows, key=lambda row: order.index(row["task"]))
    ]


def _improvements(whole: Figures) -> TextTable:
    groups = list(dict.fromkeys(row["tasks"] for row in whole["improvements"]))
    by_label: dict[str, dict[str, str]] = {}
    for row in in_order(whole, whole["improvements"]):
        cell = with_interval(row, "probability", "z.2f")
        by_label.setdefault(label_of(row), {})[row["tasks"]] = cell
    return [["probability of improvement", *(f"{group} tasks" for group in groups)]] + [
        [label, *(cells.get(group, MISSING) for group in groups)]
        for label, cells in by_label.items()
    ]


def _as_markdown(text: str) -> str:
    """A setting may hold any text. An underscore within a word is plain text already."""
    return re.sub(r"[\\`*|<>\[\]$~&]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def markdown(whole: Figures) -> str:
    blocks = []
    for _, caption, table in tables(whole):
        heading, *rows = ([_as_markdown(cell) for cell in row] for row in table)
        blocks += [caption, markdown_table(heading, rows)]
    return "\n\n".join([*blocks, *map(_as_markdown, notes(whole)), f"<!-- {_LABEL} -->"]) + "\n"


def latex(whole: Figures) -> str:
    blocks = [f"% {_LABEL}. Needs the packages adjustbox and booktabs."]
    for number, (name, caption, rows) in enumerate(tables(whole)):
        caption = " ".join([caption, *([] if number else notes(whole))])
        table = latex_table(caption, f"tab:suite_{name}", rows)
        blocks.append(table.replace("\n IQM, all", "\n\\midrule\n IQM, all"))
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", "\n".join(blocks))


def run_rows(whole: Figures) -> Rows:
    return [{k: v for k, v in run.items() if k != "curve"} | _about(whole) for run in whole["runs"]]


def curve_rows(whole: Figures) -> Rows:
    about = {key: value for key, value in _about(whole).items() if key != "steps"}
    return [
        {key: run[key] for key in ("algorithm", "task", "seed")} | point | about
        for run in whole["runs"]
        for point in run["curve"]
    ]


def matrix_rows(whole: Figures) -> Rows:
    """A row for each seed of each algorithm, and a column for each task. A failed run is blank."""
    blanks = dict.fromkeys(task["name"] for task in whole["tasks"])
    rows: dict[tuple[str, int], dict[str, Any]] = {}
    for run in [*whole["runs"], *whole["failures"]]:
        name, seed = run["algorithm"], run["seed"]
        blank = {"algorithm": name, "seed": seed, **blanks, **_about(whole)}
        rows.setdefault((name, seed), blank)[run["task"]] = run.get("score")
    return in_order(whole, [rows[key] for key in sorted(rows)])


def summary_rows(whole: Figures) -> Rows:
    """A row for each figure of the tables."""
    parts: Sequence[tuple[str, str, Rows]] = [
        *((f"mean_{measure}", measure, whole["by_task"]) for measure in MEASURES),
        ("mean_exploitability", "exploitability", whole["by_task"]),
        *(
            (
                f"interquartile_mean_{each}".removesuffix("_score"),
                each,
                whole["interquartile_means"],
            )
            for each in MEASURES
        ),
        ("probability_of_improvement", "probability", whole["improvements"]),
    ]
    rows = []
    for figure, key, listed in parts:
        for each in (each for each in listed if each[key] is not None):
            low, high = each[f"{key}_interval"] or (None, None)
            row = {"figure": figure, "algorithm": each["algorithm"], "over": each.get("over")}
            row |= {"tasks": each.get("task") or each["tasks"], "value": each[key]}
            rows.append(row | {"low": low, "high": high} | _about(whole))
    return rows


def _about(whole: Figures) -> dict[str, Any]:
    return {key: whole[key] for key in ("steps", "split", "suite_version")} | SUITE.label
