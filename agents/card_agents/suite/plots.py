"""The suite's figures as plots, or None where there are none. An algorithm keeps its colour."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from card_agents.stats.intervals import Rows
from card_agents.suite.summary import ALL
from card_agents.suite.tables import Figures, in_order, label_of
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Okabe and Ito's, which stay apart for the colour-blind.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
_DASHES, _MARKERS = ("-", "--", "-.", ":"), "osD^v"
_GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "zorder": 0}
_CURVES_A_ROW = 5


def style() -> AbstractContextManager[None]:
    """A setting with a dollar sign stays text, and publishers refuse the default Type 3 fonts."""
    return rc_context({"text.parse_math": False, "pdf.fonttype": 42})


def interquartile_means(whole: Figures) -> Figure | None:
    return _intervals(whole, whole["interquartile_means"], "score", "interquartile mean score")


def improvements(whole: Figures) -> Figure | None:
    figure = _intervals(whole, whole["improvements"], "probability", "probability of improvement")
    for panel in figure.axes if figure else ():
        panel.axvline(0.5, **_GUIDE)
        panel.set_xlim(-0.04, 1.04)
    return figure


def profiles(whole: Figures) -> Figure | None:
    if not whole["profiles"]:
        return None
    figure = Figure(layout="constrained")
    for panel, rows in _panels(figure, whole, whole["profiles"], margin=1.2, height=3.2):
        for row in rows:
            line: Any = _line(whole, row["algorithm"]) | {"marker": ""}
            panel.step(row["thresholds"], row["share"], where="mid", **line)
            if band := row["share_interval"]:
                _shade(panel, row["thresholds"], band, line["color"], step="mid")
        panel.set(xlabel="score", ylim=(-0.02, 1.02))
    figure.axes[0].set_ylabel("share of runs above the score")
    _add_legend(figure, whole, marker="")
    return figure


def curves(whole: Figures) -> Figure | None:
    """Each task's mean over seeds, with its interval."""
    if all(len(row["curve"]) < 2 for row in whole["by_task"]):
        return None
    names = [task["name"] for task in whole["tasks"]]
    lines = math.ceil(len(names) / _CURVES_A_ROW)
    columns = math.ceil(len(names) / lines)
    figure = Figure(figsize=(max(2.5 * columns, 5), 0.8 + 2.2 * lines), layout="constrained")
    for place, name in enumerate(names, 1):
        panel = figure.add_subplot(lines, columns, place)
        for row in (row for row in whole["by_task"] if row["task"] == name):
            points, line = row["curve"], _line(whole, row["algorithm"])
            shares = [100 * point["steps"] / whole["steps"] for point in points]
            panel.plot(shares, [point["score"] for point in points], **line)
            if points and points[0]["score_interval"]:
                band = zip(*(point["score_interval"] for point in points), strict=True)
                _shade(panel, shares, list(band), line["color"])
        for score in (0, 1):
            panel.axhline(score, **_GUIDE)
        panel.set_title(name, fontsize="medium")
        # The wide band of a few seeds must not squeeze the means.
        heights = np.concatenate([drawn.get_ydata() for drawn in panel.lines])
        margin = 0.1 * (max(heights) - min(heights))
        panel.set(xscale="log", xlim=(0.85, 118))
        panel.set_ylim(min(heights) - margin, max(heights) + margin)
        panel.set_xticks([1, 10, 100], ["1%", "10%", "100%"])
        if place > len(names) - columns:
            panel.set_xlabel(f"of {whole['steps']:,} steps")
    figure.supylabel("score", fontsize="medium")
    _add_legend(figure, whole)
    return figure


def tasks(whole: Figures) -> Figure | None:
    """Every run's score."""
    if not whole["runs"]:
        return None
    names, algorithms = [task["name"] for task in whole["tasks"]], whole["algorithms"]
    height = 1.2 + len(names) * (0.15 + 0.09 * len(algorithms))
    figure = Figure(figsize=(8, height), layout="constrained")
    panel = figure.subplots()
    for run in whole["runs"]:
        shift = 0.8 * ((algorithms.index(run["algorithm"]) + 0.5) / len(algorithms) - 0.5)
        place = names.index(run["task"]) + shift
        panel.plot(run["score"], place, alpha=0.8, **_line(whole, run["algorithm"]))
    for place in range(1, len(names), 2):
        panel.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=-1)
    for score in (0, 1):
        panel.axvline(score, **_GUIDE)
    panel.set_yticks(range(len(names)), names)
    panel.set(xlabel="each run's score", ylim=(len(names) - 0.5, -0.5))
    _add_legend(figure, whole, linestyle="")
    return figure


def _intervals(whole: Figures, rows: Rows, key: str, title: str) -> Figure | None:
    if not rows:
        return None
    labels = list(dict.fromkeys(label_of(row, "\n") for row in in_order(whole, rows)))
    widest = max(len(line) for label in labels for line in label.splitlines())
    figure = Figure(layout="constrained")
    margin, height = 0.8 + 0.085 * widest, 1.1 + 0.42 * len(labels)
    for panel, own in _panels(figure, whole, rows, margin, height):
        for row in own:
            place = labels.index(label_of(row, "\n"))
            colour = _line(whole, row["algorithm"])["color"]
            if interval := row[f"{key}_interval"]:
                panel.plot(interval, [place] * 2, color=colour, linewidth=7, solid_capstyle="butt")
            panel.plot(row[key], place, "|", color="black", markersize=11)
        panel.set_yticks(range(len(labels)), labels)
        panel.set_ylim(len(labels) - 0.5, -0.5)
    has_intervals = any(row[f"{key}_interval"] for row in rows)
    figure.supxlabel(title + ", with its 95% interval" * has_intervals, fontsize="medium")
    return figure


def _panels(
    figure: Figure, whole: Figures, rows: Rows, margin: float, height: float
) -> Iterator[tuple[Axes, Rows]]:
    """One for each group of tasks, with its rows."""
    groups = list(dict.fromkeys(row["tasks"] for row in rows))
    figure.set_size_inches(margin + max(2.3 * len(groups), 4.5), height)
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    for panel, group in zip(panels, groups, strict=True):
        count = sum(group in (ALL, task["track"]) for task in whole["tasks"])
        panel.set_title(f"{group} tasks ({count})", fontsize="medium")
        panel.grid(alpha=0.3)
        yield panel, [row for row in rows if row["tasks"] == group]


def _shade(panel: Axes, places: Sequence[float], band: Any, colour: str, **more: Any) -> None:
    low, high = band
    panel.fill_between(places, low, high, color=colour, alpha=0.12, linewidth=0, **more)


def _add_legend(figure: Figure, whole: Figures, **changes: Any) -> None:
    names = whole["algorithms"]
    handles = [Line2D([], [], **_line(whole, name) | changes) for name in names]
    columns = max(int(figure.get_figwidth() // (0.6 + 0.085 * max(map(len, names)))), 1)
    figure.set_figheight(figure.get_figheight() + 0.22 * math.ceil(len(names) / columns))
    figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)


def _line(whole: Figures, name: str) -> dict[str, Any]:
    """The colour, dashes and marker that stand for an algorithm."""
    number = whole["algorithms"].index(name)
    styles = {"color": _COLOURS, "linestyle": _DASHES, "marker": _MARKERS}
    return {key: each[number % len(each)] for key, each in styles.items()} | {"markersize": 4}
