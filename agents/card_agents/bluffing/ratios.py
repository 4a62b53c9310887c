"""Ratios of sums over deals, with 95% intervals, in memory that does not grow.

The hands of a game depend on each other, and so do the games of one deal, so the deal is the unit:
a ratio's variance comes from how its two sums vary between deals (the delta method).
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from card_agents.evaluation.intervals import wilson
from card_envs.compiled import Array

Figures = dict[str, float | None]
Rows = list[dict[str, Any]]
_Z = NormalDist().inv_cdf(0.975)


class Sums:
    """Named amounts, added up deal by deal, with the products that their variances need."""

    def __init__(self, names: Sequence[str]) -> None:
        self._places = {name: place for place, name in enumerate(names)}
        self._totals, self._nonzero = np.zeros((2, len(names)))
        self._products = np.zeros((len(names), len(names)))

    def add(self, amounts: Array) -> None:
        """Add [names, deals]. A deal that holds only zeros may be left out."""
        self._totals += amounts.sum(axis=1)
        self._nonzero += np.count_nonzero(amounts, axis=1)
        self._products += amounts @ amounts.T

    def total(self, name: str) -> float:
        return float(self._totals[self._places[name]])

    def mean(self, label: str, above: str, below: str) -> Figures:
        """`above` for each `below`, as `label`, `label_low` and `label_high`."""
        value, variance = self._ratio(above, below)
        if value is None or variance is None:
            return figures(label, value)
        spread = _Z * math.sqrt(variance)
        return figures(label, value, value - spread, value + spread)

    def share(self, label: str, above: str, below: str) -> Figures:
        """Like `mean` for a share: Wilson's interval, for as many trials as give its variance."""
        value, variance = self._ratio(above, below)
        if value is None:
            return figures(label)
        trials = self._nonzero[self._places[below]]
        if variance and 0 < value < 1:
            trials = min(value * (1 - value) / variance, self.total(below))
        return figures(label, value, *wilson(value * trials, trials))

    def _ratio(self, above: str, below: str) -> tuple[float | None, float | None]:
        top, bottom = self._places[above], self._places[below]
        deals = self._nonzero[bottom]
        if not deals:
            return None, None
        value = self.total(above) / self.total(below)
        if deals < 2:
            return value, None
        residual = np.array([1, -value])
        squares = max(residual @ self._products[np.ix_([top, bottom], [top, bottom])] @ residual, 0)
        return value, float(squares * deals / (deals - 1) / self.total(below) ** 2)


def figures(
    label: str, value: float | None = None, low: float | None = None, high: float | None = None
) -> Figures:
    named = {label: value, f"{label}_low": low, f"{label}_high": high}
    return {name: None if each is None else float(each) for name, each in named.items()}
