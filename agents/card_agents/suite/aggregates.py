"""Figures across tasks, after Agarwal et al. (2021). Scores come as a matrix [runs, tasks].

Each interval is a 95% percentile bootstrap that resamples every task's runs on their own.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    from scipy import stats

Estimate = tuple[Any, list[Any] | None]  # A figure, and its interval if there are runs enough.
_RESAMPLES = 2000


def interquartile_mean(scores: Array) -> Estimate:
    """The mean of the middle half of all scores."""

    def middle(*by_task: Array, axis: int = -1) -> Array:
        return np.asarray(stats.trim_mean(np.concatenate(by_task, axis), 0.25, axis=axis))

    return _bootstrapped(middle, scores)


def performance_profile(scores: Array, thresholds: Array) -> Estimate:
    """The share of all scores that lie above each threshold."""

    def shares(*by_task: Array, axis: int = -1) -> Array:
        pooled = np.concatenate(by_task, axis)
        return np.array([(pooled > threshold).mean(axis) for threshold in thresholds])

    return _bootstrapped(shares, scores)


def probability_of_improvement(scores: Array, others: Array) -> Estimate:
    """How likely a run is to beat one of the others on a task drawn at random. A tie is half."""
    tasks = scores.shape[1]

    def chance(*by_task: Array, axis: int = -1) -> Array:
        pairs = zip(by_task[:tasks], by_task[tasks:], strict=True)
        signs = [np.sign(own[..., :, None] - other[..., None, :]) for own, other in pairs]
        return np.asarray((np.mean(signs, axis=(0, -2, -1)) + 1) / 2)

    return _bootstrapped(chance, scores, others)


def _bootstrapped(statistic: Callable[..., Array], *matrices: Array) -> Estimate:
    by_task = [column for matrix in matrices for column in matrix.T]
    value = statistic(*by_task).tolist()
    if min(map(len, matrices)) < 2:
        return value, None
    settings = {"n_resamples": _RESAMPLES, "batch": 200, "method": "percentile", "rng": 0}
    interval = stats.bootstrap(by_task, statistic, **settings).confidence_interval
    return value, [end.tolist() for end in interval]
