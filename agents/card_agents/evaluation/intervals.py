"""95% intervals."""

import math
from statistics import NormalDist

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import needs_extra

Interval = tuple[float, float]
_Z = NormalDist().inv_cdf(0.975)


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


def interquartile_mean(scores: Array, seed: int = 0) -> tuple[float, Interval]:
    """The mean of the middle half of several runs' scores, with its bootstrap interval."""
    with needs_extra("analysis"):
        from scipy import stats
    if len(scores) < 2:
        raise ValueError("an interval over runs needs at least two runs")

    def middle(values: Array, axis: int = -1) -> Array:
        return np.asarray(stats.trim_mean(values, 0.25, axis=axis))

    low, high = stats.bootstrap(
        (scores,), middle, method="percentile", rng=seed
    ).confidence_interval
    return float(middle(scores)), (float(low), float(high))
