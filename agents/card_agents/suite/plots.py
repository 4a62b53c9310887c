"""The suite's figures as plots. An algorithm has the same colour in all of them."""

from collections.abc import Iterator, Sequence
from typing import Any

from card_agents.stats.intervals import Rows
from card_agents.suite.tables import OVERSPENT, Figures, in_order, label_of
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Okabe and Ito's, which stay apart for the colour-blind.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
_DASHES, _MARKERS = ("-", "--", "-.", ":"), "osD^v"
_SCORE = "score (0 is random play, 1 is the reference)"
_GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "zorder": 0}


def interquartile_means(whole: Figures) -> Figure:
    return _intervals(whole, whole["interquartile_means"], "score", "interquartile mean score")


def improvements(whole: Figures) -> Figure:
    figure = _intervals(whole, whole["improvements"], "probability", "probability of improvement")
    for panel in figure.axes:
        panel.axvline(0.5, **_GUIDE)
        panel.set_xlim(-0.04, 1.04)
    return figure


def profiles(whole: Figures) -> Figure:
    figure = Figure(layout="constrained")
    for panel, rows in _panels(figure, whole["profiles"], margin=1.2, height=3.6):
        for row in rows:
            colour = _own(_COLOURS, whole, row["algorithm"])
            dashes = _own(_DASHES, whole, row["algorithm"])
            panel.step(row["thresholds"], row["share"], dashes, where="mid", color=colour)
            if band := row["share_interval"]:
                low, high = band
                panel.fill_between(
                    row["thresholds"], low, high, step="mid", color=colour, alpha=0.2, linewidth=0
                )
        panel.set(xlabel="score", ylim=(-0.02, 1.02))
    figure.axes[0].set_ylabel("share of runs above the score")
    _add_legend(figure, whole, with_lines=True)
    return figure


def tasks(whole: Figures) -> Figure:
    """Every run's score."""
    names, algorithms = [task["name"] for task in whole["tasks"]], whole["algorithms"]
    height = 1.2 + len(names) * (0.15 + 0.09 * len(algorithms))
    figure = Figure(figsize=(8, height), layout="constrained")
    panel = figure.subplots()
    for run in whole["runs"]:
        shift = 0.8 * ((algorithms.index(run["algorithm"]) + 0.5) / len(algorithms) - 0.5)
        colour = _own(_COLOURS, whole, run["algorithm"])
        marker = _own(_MARKERS, whole, run["algorithm"])
        place = names.index(run["task"]) + shift
        panel.plot(run["score"], place, color=colour, marker=marker, markersize=4, alpha=0.8)
    for place in range(1, len(names), 2):
        panel.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=-1)
    for score in (0, 1):
        panel.axvline(score, **_GUIDE)
    panel.set_yticks(range(len(names)), names)
    panel.set(xlabel=f"each run's {_SCORE}", ylim=(len(names) - 0.5, -0.5))
    _add_legend(figure, whole, with_lines=False)
    return figure


def _intervals(whole: Figures, rows: Rows, key: str, title: str) -> Figure:
    plain = [label_of(whole, row).replace(OVERSPENT, "") for row in in_order(whole, rows)]
    labels = list(dict.fromkeys(plain))
    figure = Figure(layout="constrained")
    margin, height = 0.8 + 0.085 * max(map(len, labels)), 1.1 + 0.3 * len(labels)
    for panel, own in _panels(figure, rows, margin, height):
        for row in own:
            label, colour = label_of(whole, row), _own(_COLOURS, whole, row["algorithm"])
            place = labels.index(label.replace(OVERSPENT, ""))
            if interval := row[f"{key}_interval"]:
                panel.plot(interval, [place] * 2, color=colour, linewidth=7, solid_capstyle="butt")
            panel.plot(row[key], place, "|", color="black", markersize=11)
            if OVERSPENT in label:
                panel.annotate(OVERSPENT, (row[key], place), (3, 4), textcoords="offset points")
        panel.set_yticks(range(len(labels)), labels)
        panel.set_ylim(len(labels) - 0.5, -0.5)
    has_intervals = any(row[f"{key}_interval"] for row in rows)
    marked = any(OVERSPENT in label_of(whole, row) for row in rows)
    title += ", with its 95% interval" * has_intervals + f" ({OVERSPENT} overspent)" * marked
    figure.supxlabel(title, fontsize="medium")
    return figure


def _panels(
    figure: Figure, rows: Rows, margin: float, height: float
) -> Iterator[tuple[Axes, Rows]]:
    """One for each group of tasks, with its rows."""
    groups = list(dict.fromkeys(row["tasks"] for row in rows))
    figure.set_size_inches(margin + max(2.6 * len(groups), 4.5), height)
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    for panel, group in zip(panels, groups, strict=True):
        panel.set_title(f"{group} tasks", fontsize="medium")
        panel.grid(alpha=0.3)
        yield panel, [row for row in rows if row["tasks"] == group]


def _add_legend(figure: Figure, whole: Figures, with_lines: bool) -> None:
    marked = {run["algorithm"] for run in whole["runs"] if run["overspent"]}
    handles, labels = [], []
    for name in whole["algorithms"]:
        dashes = _own(_DASHES, whole, name) if with_lines else ""
        marker = "" if with_lines else _own(_MARKERS, whole, name)
        handles.append(Line2D([], [], color=_own(_COLOURS, whole, name), ls=dashes, marker=marker))
        labels.append(f"{name} (overspent)" if name in marked else name)
    fitting = figure.get_figwidth() // (0.6 + 0.085 * max(map(len, labels)))
    columns = max(int(fitting), 1)
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def _own(styles: Sequence[str], whole: Figures, name: str) -> str:
    """The one of these colours, dashes or markers that stands for an algorithm."""
    return str(styles[whole["algorithms"].index(name) % len(styles)])
