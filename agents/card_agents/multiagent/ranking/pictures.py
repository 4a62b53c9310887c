"""A ranking's plots. The agents' names go into them as plain text."""

from typing import Any

import numpy as np
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from card_agents.multiagent.ranking.text import Summary, printable
from card_envs.compiled import Array

_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # A name may hold a $.
_LONGEST_NAME = 32
_MOST_WITH_FIGURES = 12  # Agents. A larger heat map has no room for its payoffs.
_FAR_OUT = 10  # Times the usual size. Past that, a scale is logarithmic beyond the usual.
_BLUE = "#1f5f99"


def _short(name: str) -> str:
    name, half = printable(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _linear_up_to(values: Array) -> float | None:
    """Where a scale turns logarithmic, if a few large values would make all others look like 0."""
    sizes = np.abs(values[values != 0])
    if not sizes.size or sizes.max() <= _FAR_OUT * np.median(sizes):
        return None
    return float(10 ** np.ceil(np.log10(np.median(sizes))))


def heat_map(whole: Summary) -> Figure:
    table = whole["payoffs"]
    payoffs, beats, size = np.array(table["payoff"]), np.array(table["beats"]), len(table["agents"])
    figure = Figure(figsize=(10, min(2.2 + 0.55 * size, 8)), layout="compressed")
    axes = figure.subplots()
    largest, linear = np.abs(payoffs).max() or 1, _linear_up_to(payoffs)
    ends: dict[str, Any] = {"vmin": -largest, "vmax": largest}
    scale = SymLogNorm(linear, **ends) if linear else Normalize(**ends)
    edges = np.arange(size + 1) - 0.5
    cells = axes.pcolormesh(
        edges, edges, payoffs, cmap="RdBu", norm=scale, rasterized=size > _MOST_WITH_FIGURES
    )
    axes.set(aspect="equal", ylim=(size - 0.5, -0.5))
    figure.colorbar(cells, label="payoff of the row's agent", shrink=0.9, format="%g")

    is_clear, is_dark = beats | beats.T, np.abs(scale(payoffs) - 0.5) > 0.3
    inks = np.where(is_dark, "white", "black")
    if size <= _MOST_WITH_FIGURES:
        for one, other in np.argwhere(~np.eye(size, dtype=bool)):
            payoff = payoffs[one, other]
            label = f"{payoff:z.2f}" if abs(payoff) < 100 else f"{payoff:.3g}"
            label += "*" * int(is_clear[one, other])
            axes.text(other, one, label, ha="center", va="center", size=8, c=inks[one, other])
    else:
        rows, columns = is_clear.nonzero()
        axes.scatter(columns, rows, s=120 / size, c=inks[is_clear], linewidths=0)

    font = min(9, 420 / size)
    names = [f"{_short(name)}  {place}" for place, name in enumerate(table["agents"], 1)]
    axes.set_yticks(range(size), names, size=font, **_AS_TEXT)
    labelled = range(0, size, 1 + size // 40)
    axes.set_xticks(labelled, [str(place + 1) for place in labelled], size=8)
    axes.set_xlabel("opponent, by its place in the ranking", size=9)
    axes.tick_params(length=0)
    return figure


def over_training(whole: Summary) -> Figure | None:
    """A panel for each run that has several points. None if there is no such run."""
    runs: dict[str, dict[int, Any]] = {}
    for row in whole["ranking"]:
        if row["run"] is not None:
            runs.setdefault(row["run"], {})[row["steps"]] = row
    runs = {run: points for run, points in sorted(runs.items()) if len(points) > 1}
    if not runs:
        return None
    columns = min(len(runs), 2)
    lines = -(-len(runs) // columns)
    figure = Figure(figsize=(10, 3.2 * lines), layout="constrained")
    grid = figure.subplots(lines, columns, squeeze=False, sharey=True).ravel()
    for axes in grid[len(runs) :]:
        axes.set_axis_off()
    for axes, (run, points) in zip(grid, runs.items(), strict=False):
        steps = sorted(points)
        ratings = [points[each]["rating"] for each in steps]
        if points[steps[0]]["rating_interval"]:
            low, high = np.array([points[each]["rating_interval"] for each in steps]).T
            axes.vlines(steps, low, high, color=_BLUE, alpha=0.45)
        axes.plot(steps, ratings, marker="o", markersize=4, linewidth=1, color=_BLUE)
        axes.axhline(0, color="0.5", linewidth=0.8)
        axes.set_title(_short(run), size=10, weight="bold", **_AS_TEXT)
        axes.set(xlabel="training steps", ylabel="rating", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="0.92")
    every = np.array([row["rating"] for points in runs.values() for row in points.values()])
    if linear := _linear_up_to(every):
        grid[0].set_yscale("symlog", linthresh=linear)
        grid[0].yaxis.set_major_formatter("{x:g}")
        grid[0].set_ylim(top=0.1 * linear)
        grid[0].set_ylabel(f"rating (logarithmic below {-linear:g})")
    return figure
