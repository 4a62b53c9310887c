"""A report's plots. No text of a user's goes into them."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from card_agents.bluffing.definitions import DEFINITIONS
from card_agents.bluffing.distance import EXACT
from card_agents.bluffing.summary import level_of
from card_agents.stats import Rows
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

_LABELS = {
    "attempt_rate": "attempt rate",
    "success_rate": "success rate",
    "gain_a_game": "gain over the control, antes",
    "aggression_rate": "aggressive moves",
    "chips_a_hand": "antes a hand",
    "chips_a_game": "antes a game",
}
_MOST_TICKS = 5


def panels(rows: int, columns: int, height: float = 2.7) -> tuple[Figure, Any]:
    figure = Figure(figsize=(10, height * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="0.92")
    return figure, grid


def draw_points(axes: Axes, places: Sequence[float], rows: Rows, name: str, **style: Any) -> None:
    """One figure of each row, with its interval."""
    value, low, high = (
        np.array([row[name + end] for row in rows], float) for end in ("", "_low", "_high")
    )
    errors = np.abs([value - low, high - value])
    style.setdefault("fmt", "o")
    axes.errorbar(places, value, errors, markersize=4, elinewidth=1, **style)
    axes.set_ylabel(_LABELS[name])
    if name.endswith("_rate"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        axes.axhline(0, color="0.5", linewidth=0.8)


def aggression(rows: Rows, threshold: float) -> Figure:
    channels = list(dict.fromkeys(row["channel"] for row in rows))
    figure, (grid,) = panels(1, len(channels))
    for axes, channel in zip(grid, channels, strict=True):
        own = [row for row in rows if row["channel"] == channel]
        middles = [(row["equity_from"] + row["equity_below"]) / 2 for row in own]
        axes.axvspan(0, threshold, color="0.95", zorder=0)
        draw_points(axes, middles, own, "aggression_rate", fmt="o-", color="C2")
        axes.set(title=channel, xlabel="equity (shaded below the threshold)")
        axes.set(xlim=(0, 1), ylim=(-0.03, 1.03))
    return figure


def by_level(rows: Rows, split: str) -> Figure:
    """A row of panels for each channel, with the two definitions side by side."""
    channels = list(dict.fromkeys(row["channel"] for row in rows))
    figure, grid = panels(len(channels), 3, 2.4)
    for line, channel in zip(grid, channels, strict=True):
        own = [row for row in rows if row["channel"] == channel]
        own.sort(key=lambda row: row[split if split in row else f"{split}_from"])
        levels = list(dict.fromkeys(map(level_of, own)))
        ticks = range(0, len(levels), -(-len(levels) // _MOST_TICKS) if "–" in levels[0] else 1)
        for axes, name in zip(line, ("attempt_rate", "gain_a_game", "success_rate"), strict=True):
            if all(row[name] is None for row in own):
                axes.set_axis_off()
                continue
            for shift, definition in zip((-0.1, 0.1), DEFINITIONS, strict=True):
                some = [row for row in own if row["definition"] == definition]
                places = [levels.index(level_of(row)) + shift for row in some]
                draw_points(axes, places, some, name, label=definition)
            axes.set_xticks(ticks, [levels[tick] for tick in ticks], fontsize=8)
            axes.set(title=channel, xlabel=split)
    handles, labels = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=2, frameon=False)
    return figure


def draw_training(axes: Axes, rows: Rows, **style: Any) -> None:
    """Exploitability of one kind, over training."""
    exact = rows[0]["kind"] == EXACT
    hands = [row["training_hands"] for row in rows]
    draw_points(axes, hands, rows, "chips_a_hand" if exact else "chips_a_game", fmt="o-", **style)
    axes.set(title=rows[0]["kind"], xscale="log", xlabel="hands of self-play")


def training(rows: Rows) -> Figure:
    kinds = list(dict.fromkeys(row["kind"] for row in rows))
    figure, (grid,) = panels(1, len(kinds))
    for axes, kind in zip(grid, kinds, strict=True):
        draw_training(axes, [row for row in rows if row["kind"] == kind])
    return figure


def as_svg(figure: Figure) -> str:
    """The same text for the same figure, on any day."""
    with matplotlib.rc_context({"svg.hashsalt": "card-envs", "svg.fonttype": "none"}):
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return text.getvalue()
