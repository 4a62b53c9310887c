"""What the benchmarks' plots share."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure


def save(figure: Figure, path: Path) -> None:
    """The same figures give the same file."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.hashsalt": "card-envs", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
