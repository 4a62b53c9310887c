"""Panels of points with intervals. No text of a user's goes into them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from card_agents.bluffing.report.text import FEW
from card_agents.stats.intervals import Rows
from card_envs.compiled import Array

PLAYER = "the player"  # Alone, it needs no legend.
_PALE: dict[str, Any] = {"alpha": 0.35}
_FAR_OUT = 10  # Times the usual size. Past that, an axis of antes is logarithmic beyond the usual.
_MOST_TICKS = 7
# They differ in shape too, for print in black and white.
_STYLES: tuple[dict[str, Any], ...] = (
    {"marker": "o", "color": "#1f5f99"},
    {"marker": "s", "color": "#c8571b", "markerfacecolor": "white"},
)


class Series(NamedTuple):
    label: str
    rows: Rows
    places: Sequence[float]
    figure: str
    cases: Sequence[int]  # Behind each point.

    @property
    def points(self) -> Array:
        """[place, value, low, high, cases], for the points with a value. An end may be NaN."""
        ends = ([row[self.figure + end] for row in self.rows] for end in ("", "_low", "_high"))
        points = np.array([self.places, *ends, self.cases], float)
        known: Array = points[:, ~np.isnan(points[1])]
        return known


class Panel(NamedTuple):
    title: str
    across: str
    up: str
    series: Sequence[Series]
    ticks: dict[float, str]
    is_rate: bool = True
    shaded_below: float | None = None
    level: tuple[str, float] | None = None  # A named line to compare with.

    @property
    def is_empty(self) -> bool:
        return not any(series.points.size for series in self.series)


Lines = Sequence[Sequence[Panel]]


def draw_alone(panel: Panel) -> Figure:
    """As wide as one column of a paper, whose caption takes the place of a title."""
    figure = Figure(figsize=(3.4, 2.7), layout="constrained")
    _draw(axes := figure.subplots(), panel._replace(title=""))
    handles, labels = axes.get_legend_handles_labels()
    if set(labels) - {PLAYER}:
        figure.legend(
            handles,
            labels,
            loc="outside upper center",
            frameon=False,
            fontsize=8,
            ncols=2,
            columnspacing=0.5,
            handletextpad=0.1,
        )
    return figure


def draw_panels(lines: Lines) -> Figure | None:
    """Each line of panels in a row of its own, without those that have nothing to show."""
    lines = [shown for line in lines if (shown := [each for each in line if not each.is_empty])]
    if not lines:
        return None
    spacing = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.08)
    figure = Figure(figsize=(10, 2.8 * len(lines)), layout=spacing)
    grid = figure.subplots(len(lines), max(2, *map(len, lines)), squeeze=False)
    legend: dict[str, Any] = {}
    for row, line in zip(grid, lines, strict=True):
        for axes in row[len(line) :]:
            axes.set_axis_off()
        for axes, panel in zip(row, line, strict=False):
            _draw(axes, panel)
            legend |= {label: h for h, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    if legend.keys() - {PLAYER}:
        figure.legend(legend.values(), legend, loc="outside upper left", ncols=2, frameon=False)
    return figure


def _draw(axes: Axes, panel: Panel) -> None:
    drawn = {n: points for n, each in enumerate(panel.series) if (points := each.points).size}
    points = np.hstack(list(drawn.values()))
    places = points[0]
    gap = min(np.diff(np.unique(places if len(set(places)) > 1 else [*panel.ticks])), default=1)
    for number, own in drawn.items():
        shift = 0.25 * gap * (number - 0.5) * (len(drawn) > 1)
        style: dict[str, Any] = {"markersize": 4, "linestyle": "", **_STYLES[number]}
        solid = own[-1] >= FEW
        for chosen, look in ((solid, {"label": panel.series[number].label}), (~solid, _PALE)):
            across, values, low, high, _ = own[:, chosen]
            errors = np.abs([values - low, high - values])
            axes.errorbar(across + shift, values, errors, elinewidth=1, **style, **look)
    if panel.level:
        axes.axhline(panel.level[1], label=panel.level[0], color="#c8571b", linestyle="--", lw=1)
        points = np.column_stack([points, [places[0], *[panel.level[1]] * 3, FEW]])
    _scale(axes, points, panel.is_rate)

    # As far as the ticks on either side, so that even a lone point can be read.
    left = max((tick for tick in panel.ticks if tick <= places.min()), default=places.min())
    right = min((tick for tick in panel.ticks if tick >= places.max()), default=places.max())
    left, right = left - 0.6 * gap, right + 0.6 * gap
    if panel.shaded_below is not None:
        axes.axvspan(left, max(panel.shaded_below, left), color="0.95", zorder=0)
    ticks = [tick for tick in sorted(panel.ticks) if left <= tick <= right]
    ticks = ticks[:: max(-(-len(ticks) // _MOST_TICKS), 1)]
    axes.set_xticks(ticks, [panel.ticks[tick] for tick in ticks])
    axes.set_xlim(left, right)
    axes.set_xlabel(panel.across, fontsize=9)
    axes.set_ylabel(panel.up, fontsize=9)
    axes.tick_params(labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.92")
    axes.set_title(panel.title, fontsize=10, fontweight="bold")


def _scale(axes: Axes, points: Array, is_rate: bool) -> None:
    """The vertical axis holds every point, and the intervals of those with enough cases."""
    _, values, lows, highs, cases = points
    held = np.r_[0, 0.01 * is_rate, values, lows[cases >= FEW], highs[cases >= FEW]]
    ends = np.array([np.nanmin(held), np.nanmax(held)])
    usual = max(np.median(np.abs(values)), 1)
    if not is_rate and np.abs(ends).max() > _FAR_OUT * usual:
        axes.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(usual)))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    scale = axes.yaxis.get_transform()
    bottom, top = scale.transform(ends)
    margin = 0.06 * (top - bottom) or 1
    axes.set_ylim(*scale.inverted().transform(np.array([bottom - margin, top + margin])))
    if is_rate:
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=int(ends[1] < 0.05)))
    else:
        axes.axhline(0, color="0.5", linewidth=0.8)
        if np.abs(ends).max() >= _FAR_OUT:
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))


def short_number(number: float) -> str:
    """Such as 512, 4.1k or 17M."""
    return EngFormatter(sep="").format_eng(number if number < 1000 else float(f"{number:.2g}"))
