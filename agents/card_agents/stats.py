"""Every interval that the project reports. All are 95%."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import InputError, needs_extra

Interval = tuple[float, float]
Figures = dict[str, float | None]
Rows = list[dict[str, Any]]
_Z = NormalDist().inv_cdf(0.975)
_DUST = 1e-6  # What rounding leaves of a sum of squares that should be 0.


def wilson(successes: float, trials: float) -> Interval:
    """Wilson's interval for a share. Written out so that the core install can evaluate."""
    centre = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low, high = (centre - spread) / (trials + _Z**2), (centre + spread) / (trials + _Z**2)
    return (low if successes else 0.0), (high if successes < trials else 1.0)


def mean_interval(values: Array) -> Interval | None:
    """The normal interval for the mean of independent values; None for fewer than two."""
    if len(values) < 2:
        return None
    mean, spread = float(values.mean()), _Z * float(values.std(ddof=1)) / math.sqrt(len(values))
    return mean - spread, mean + spread


def clustered_wilson(shares: Array, trials_each: int) -> Interval:
    """Wilson's interval for the mean of independent shares, each of some dependent trials.

    They count as the number of independent trials that would give the same variance.
    """
    mean, trials = float(shares.mean()), float(len(shares))
    if trials_each > 1 and len(shares) > 1 and (variance := float(shares.var(ddof=1))) > 0:
        trials *= mean * (1 - mean) / variance
    return wilson(mean * trials, trials)


def over_seeds(scores: Array, is_share: bool = False) -> tuple[float, Interval | None]:
    """The mean of a few runs' scores, with Student's interval."""
    with needs_extra("analysis"):
        from scipy import stats
    mean = float(scores.mean())
    if len(scores) < 2:
        return mean, None
    spread = float(stats.t.ppf(0.975, len(scores) - 1) * scores.std(ddof=1) / len(scores) ** 0.5)
    low, high = mean - spread, mean + spread
    return mean, (max(low, 0.0), min(high, 1.0)) if is_share else (low, high)


def interquartile_mean(scores: Array, seed: int = 0) -> tuple[float, Interval]:
    """The mean of the middle half of several runs' scores, with its bootstrap interval."""
    with needs_extra("analysis"):
        from scipy import stats
    if len(scores) < 2:
        raise InputError("an interval over runs needs at least two runs")

    def middle(values: Array, axis: int = -1) -> Array:
        return np.asarray(stats.trim_mean(values, 0.25, axis=axis))

    low, high = stats.bootstrap(
        (scores,), middle, method="percentile", rng=seed
    ).confidence_interval
    return float(middle(scores)), (float(low), float(high))


class Sums:
    """Named amounts, added up deal by deal, for ratios of them in memory that does not grow.

    The hands of a game depend on each other, and so do the games of one deal, so the deal is the
    unit: a ratio's variance comes from how its two sums vary between deals (the delta method).
    """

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

    def difference(self, label: str, one: tuple[str, str], other: tuple[str, str]) -> Figures:
        """One share less another, each given as its `above` and `below`.

        Newcombe's interval joins the two of Wilson, with the shares' correlation over deals.
        """
        first, first_low, first_high = self.share(label, *one).values()
        second, second_low, second_high = self.share(label, *other).values()
        if first is None or second is None:
            return figures(label)
        places = [self._places[name] for name in (*one, *other)]
        residuals = np.array([[1, -first, 0, 0], [0, 0, 1, -second]])
        squares = residuals @ self._products[np.ix_(places, places)] @ residuals.T
        scale = math.sqrt(max(squares[0, 0], 0) * max(squares[1, 1], 0))
        correlation = np.clip(squares[0, 1] / scale, -1, 1) if scale > _DUST else 0

        def reach(first_end: Any, second_end: Any) -> float:
            up, down = abs(first_end - first), abs(second_end - second)
            return math.sqrt(max(up**2 + down**2 - 2 * correlation * up * down, 0))

        value = first - second
        low, high = value - reach(first_low, second_high), value + reach(first_high, second_low)
        return figures(label, value, low, high)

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
