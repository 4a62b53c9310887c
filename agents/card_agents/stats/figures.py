"""How a figure and its interval are named in a row of results, and how they read as text."""

from collections.abc import Mapping
from typing import Any

Figures = dict[str, float | None]
MISSING = "-"  # In a table's cell.


def figures(
    name: str, value: float | None = None, low: float | None = None, high: float | None = None
) -> Figures:
    """A figure and the ends of its interval, under `name`, `name_low` and `name_high`."""
    named = {name: value, f"{name}_low": low, f"{name}_high": high}
    return {key: None if each is None else float(each) for key, each in named.items()}


def without_interval(name: str) -> Figures:
    return {f"{name}_low": None, f"{name}_high": None}


def with_interval(row: Mapping[str, Any], name: str, style: str) -> str:
    """Such as `7.10% (6.61% to 7.62%)`. A mean with no interval shows its median, if it has one.

    An evaluation has the keys `mean_x_interval` and `median_x`. The bluffing lab has `x_low`,
    `x_high` and `x_median`.
    """
    if row.get(name) is None:
        return MISSING
    low, high = row.get(f"{name}_interval") or (row.get(f"{name}_low"), row.get(f"{name}_high"))
    if low is not None:
        return f"{row[name]:{style}} ({low:{style}} to {high:{style}})"
    median = name.replace("mean_", "median_") if name.startswith("mean_") else f"{name}_median"
    if row.get(median) is not None:
        return f"{row[name]:{style}} (no interval; median {row[median]:{style}})"
    return f"{row[name]:{style}}"
