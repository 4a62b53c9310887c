"""Telling when a few games may decide a mean, so that no interval for it can be trusted."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from card_envs.compiled import Array

QUANTILES = 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99
_FEW = 0.05  # Of the games.
_FAR = 500  # Times the usual distance from the median.
_LOW_CAP, _FEW_HANDS = 8, 3  # Up to these, a pot cannot run away.
_FEWEST_TO_WEIGH = 300


def can_run_away(options: Mapping[str, Any]) -> bool:
    """Whether a game of Fifty-Two may double its pot again and again."""
    cap = options.get("match_cap", 0)
    return bool((cap is None or cap > _LOW_CAP) and options.get("max_hands", 0) > _FEW_HANDS)


def has_heavy_tails(returns: Array, runaway: bool = False) -> bool:
    """Whether the mean of [deals, games] must go without an interval.

    Where a pot can run away, the games must show that the tail is light. Elsewhere it counts as
    light unless a few games lie far from the median, further than all others together.
    """
    if not returns.size or (len(returns) > 1 and seats_cancel(returns)):
        return False
    if runaway:
        return not _has_finite_variance(returns)
    if np.ptp(returns) <= 2:  # Shares, or their differences.
        return False
    distances = np.sort(np.abs(returns - np.median(returns)), axis=None)
    if distances[-1] < _FAR * np.median(distances[distances > 0]):
        return False
    few = math.ceil(_FEW * len(distances))
    return bool(distances[-few:].sum() > distances[:-few].sum())


def seats_cancel(returns: Array) -> bool:
    """Whether each deal's games sum to 0 but for rounding, as an agent's do against its copies."""
    return bool((np.abs(returns.sum(axis=1)) <= 1e-12 * np.abs(returns).sum(axis=1)).all())


def _has_finite_variance(returns: Array) -> bool:
    """Hill's estimate of the tail's weight must lie below one half, with 95% confidence."""
    sizes = np.sort(np.abs(returns[returns != 0]))
    if len(sizes) < _FEWEST_TO_WEIGH:
        return False
    largest = int(2 * math.sqrt(len(sizes)))
    weight = np.log(sizes[-largest:] / sizes[-largest - 1]).mean()
    return bool(weight * (1 + 1.645 / math.sqrt(largest)) < 0.5)


def quantiles(returns: Array) -> dict[str, float]:
    """Of single games, by names such as `5%`."""
    values = np.quantile(returns, QUANTILES).tolist()
    return {f"{share:.0%}": value for share, value in zip(QUANTILES, values, strict=True)}
