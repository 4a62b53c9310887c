"""Every interval that the project reports. All are 95%.

benchmarks/interval_coverage.py measures how often each holds the truth. The core install has no
SciPy, so the formulas are written out.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from card_agents.stats.figures import Figures, figures
from card_envs.compiled import Array

Interval = tuple[float, float]
Rows = list[dict[str, Any]]
FEWEST_VALUES = 20  # For the interval of a mean that has no known bounds.
_Z = NormalDist().inv_cdf(0.975)
_STUDENT = (12.706205, 4.302653, 3.182446, 2.776445)  # For 1 to 4 degrees of freedom.
_FEW_EVENTS = 10
_FEW_UNITS = 6
_MANY = 10
_RESAMPLES = 1000
_DUST = 1e-6  # What rounding leaves of a sum of squares that should be 0.


def student(freedom: float) -> float:
    """The 97.5% point of Student's t. The series is Abramowitz and Stegun's 26.7.5."""
    if freedom <= len(_STUDENT):
        return _STUDENT[int(freedom) - 1]
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return _Z + sum(term / float(freedom) ** power for power, term in enumerate(terms, 1))


def wilson(successes: float, trials: float, z: float = _Z) -> Interval:
    """Wilson's formula. It covers too seldom with few successes: print `share_interval`."""
    centre = successes + z**2 / 2
    spread = z * math.sqrt(max(successes * (trials - successes), 0) / trials + z**2 / 4)
    low, high = (centre - spread) / (trials + z**2), (centre + spread) / (trials + z**2)
    return (low if successes else 0.0), (high if successes < trials else 1.0)


def share_interval(successes: float, trials: float, z: float = _Z) -> Interval:
    """Wilson's interval, with the continuity correction where successes or failures are few."""
    half = 0.5 if min(successes, trials - successes) < _FEW_EVENTS else 0
    low = wilson(max(successes - half, 0), trials, z)[0]
    return low, wilson(min(successes + half, trials), trials, z)[1]


def clustered_wilson(shares: Array, trials_each: int) -> Interval:
    """The interval for the mean of independent shares, each of some dependent trials."""
    if trials_each == 1:
        return share_interval(float(shares.sum()), len(shares))
    variance = float(shares.var(ddof=1)) / len(shares) if len(shares) > 1 else 0.0
    return _clustered(float(shares.mean()), variance, len(shares), math.inf)


def _clustered(share: float, variance: float, units: float, most_trials: float) -> Interval:
    """Korn and Graubard's way: Student's t, and as many independent trials as give the variance.

    A few units that agree do not show that all would, so they count for five trials each at most.
    """
    trials = units
    if variance > _DUST**3 and 0 < share < 1:
        trials = min(share * (1 - share) / variance, most_trials)
    if units < _FEW_UNITS:
        trials = min(trials, 5 * units)
    return share_interval(share * trials, trials, student(units - 1) if units > 1 else _Z)


def mean_interval(values: Array, bounds: Interval | None = None) -> Interval | None:
    """The interval for the mean of independent values. Too few get none, unless they have bounds.

    With `bounds` it allows for a value at either bound that is too rare to have come up.
    """
    size, mean = len(values), float(values.mean())
    if size < (2 if bounds else FEWEST_VALUES):
        return None
    residuals = values - mean
    low, high = _around(mean, float(residuals @ residuals), float((residuals**3).sum()), size, size)
    if bounds is None:
        return low, high
    unseen, (least, most) = 1 - 0.025 ** (1 / size), bounds
    low, high = min(low, mean - unseen * (mean - least)), max(high, mean + unseen * (most - mean))
    return max(low, least), min(high, most)


def _around(mean: float, squares: float, cubes: float, units: float, divisor: float) -> Interval:
    """Student's interval for a sum over units and its divisor, made longer on the skewed side.

    A sample that has missed the long tail has both too small a mean and too small a variance. So,
    like Wilson's interval, this lets the variance grow as the supposed mean moves to that side.
    """
    variance = squares * units / (units - 1) / divisor**2
    spread = student(units - 1) * math.sqrt(variance)
    shift = _Z**2 * cubes / squares / divisor / 2 if squares else 0.0
    longer = abs(shift) + math.hypot(shift, spread)
    return mean - (longer if shift < 0 else spread), mean + (longer if shift > 0 else spread)


def for_the_best(mean: float, interval: Interval, among: int) -> Interval:
    """The highest of several means has had luck, so its low end moves down by Bonferroni's rule."""
    low, high = interval
    return mean - (mean - low) * NormalDist().inv_cdf(1 - 0.025 / among) / _Z, high


def over_seeds(scores: Array, is_share: bool = False) -> tuple[float, Interval | None]:
    """The mean of a few runs' scores, with Student's interval."""
    mean = float(scores.mean())
    if len(scores) < 2:
        return mean, None
    spread = student(len(scores) - 1) * float(scores.std(ddof=1)) / math.sqrt(len(scores))
    low, high = mean - spread, mean + spread
    return mean, (max(low, 0.0), min(high, 1.0)) if is_share else (low, high)


def interquartile_mean(scores: Array) -> tuple[float, Interval | None]:
    """The mean of the middle half of the scores [runs] or [runs, tasks], with its interval.

    A bootstrap draws each task's runs on their own. Its percentiles lie far too close together
    with few runs, so it gives only the standard error, which is raised by `runs / (runs - 1)`.
    Student's t then counts half of the runs, since the other half is left out.
    """
    scores = scores.reshape(len(scores), -1)
    runs, tasks = scores.shape
    mean = float(_middle_means(scores[None])[0])
    if runs < 2:
        return mean, None
    random, shape = np.random.default_rng(0), (_RESAMPLES, runs, tasks)
    resampled = scores[random.integers(runs, size=shape), np.arange(tasks)]
    error = float(_middle_means(resampled).std()) * runs / (runs - 1)
    centres = [mean]
    if tasks > 1:
        # All runs of a task may lie outside the middle half by luck, and then so do its resamples.
        of_a_new_run = scores.std(axis=0, ddof=1) * math.sqrt(1 + 1 / runs)
        smooth = random.normal(scores.mean(axis=0), of_a_new_run, shape)
        error = max(error, float(_middle_means(smooth).std()))
        # The quarter is rounded down, as in rliable, which may move the mean more than luck does.
        # Four copies of the scores need no rounding.
        centres.append(float(_middle_means(np.tile(scores, (1, 4, 1)))[0]))
    spread = student(max(runs // 2, min(runs - 1, 2))) * error
    return mean, (min(centres) - spread, max(centres) + spread)


def _middle_means(samples: Array) -> Array:
    ordered, cut = np.sort(samples.reshape(len(samples), -1)), samples[0].size // 4
    means: Array = ordered[:, cut : ordered.shape[1] - cut].mean(axis=1)
    return means


class Sums:
    """Named amounts, added up deal by deal, for ratios of them in memory that does not grow.

    The hands of a game depend on each other, and so do the games of one deal, so the deal is the
    unit: a ratio's variance comes from how its two sums vary between deals (the delta method).
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._places = {name: place for place, name in enumerate(names)}
        self._totals, self._nonzero = np.zeros((2, len(names)))
        self._products = np.zeros((len(names), len(names)))
        # The row's amount squared, times the column's.
        self._cubes = np.zeros((len(names), len(names)))

    def add(self, amounts: Array) -> None:
        """Add [names, deals]. A deal that holds only zeros may be left out."""
        self._totals += amounts.sum(axis=1)
        self._nonzero += np.count_nonzero(amounts, axis=1)
        self._products += amounts @ amounts.T
        self._cubes += (amounts * amounts) @ amounts.T

    def total(self, name: str) -> float:
        return float(self._totals[self._places[name]])

    def mean(self, label: str, above: str, below: str) -> Figures:
        """`above` for each `below`, as `label`, `label_low` and `label_high`.

        Two units are enough for an interval if each is itself a sum of many, as a session is.
        """
        value, units, squares, cubes = self._ratio(above, below)
        fewest = 2 if self.total(below) >= _MANY * units else FEWEST_VALUES
        if value is None or units < fewest:
            return figures(label, value)
        low, high = _around(value, squares, cubes, units, self.total(below))
        if max(-low, high) < _DUST**1.5:  # The seats cancel, but for rounding.
            low, high = min(low, 0), max(high, 0)
        return figures(label, value, low, high)

    def share(self, label: str, above: str, below: str) -> Figures:
        """Like `mean` for a share."""
        value, units, squares, _ = self._ratio(above, below)
        if value is None:
            return figures(label)
        variance = squares * units / max(units - 1, 1) / self.total(below) ** 2
        return figures(label, value, *_clustered(value, variance, units, self.total(below)))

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

    def _ratio(self, above: str, below: str) -> tuple[float | None, float, float, float]:
        """The ratio, its number of units, and the sums of its residuals' squares and cubes."""
        places = [self._places[above], self._places[below]]
        if not (units := float(self._nonzero[places[1]])):
            return None, 0, 0, 0
        value = self.total(above) / self.total(below)
        weights, pair = np.array([1, -value]), np.ix_(places, places)
        squares = float(weights @ self._products[pair] @ weights)
        if squares <= _DUST**2 * self._products[places[0], places[0]]:
            return value, units, 0, 0
        cubes = weights**2 @ (self._cubes[pair] * [[1, 3], [3, 1]]) @ weights
        return value, units, squares, float(cubes)
