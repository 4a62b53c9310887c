"""Telling when a few games decide a mean, so that its normal interval cannot be trusted."""

import math
import warnings

import numpy as np

from card_envs.compiled import Array

QUANTILES = 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99
_FEW = 0.05  # Of the games.
_FAR = 500  # Times the usual distance from the median.
_MOST_ROWS = 100_000


def has_heavy_tails(returns: Array) -> bool:
    """Whether a few of [deals, games] lie far from the median, further than all others together."""
    if not returns.size or np.ptp(returns) <= 2:  # Shares, or their differences.
        return False
    if len(returns) > 1 and np.allclose(returns.mean(axis=1), 0):  # The seats cancel exactly.
        return False
    distances = np.sort(np.abs(returns - np.median(returns)), axis=None)
    if distances[-1] < _FAR * np.median(distances[distances > 0]):
        return False
    few = math.ceil(_FEW * len(distances))
    return bool(distances[-few:].sum() > distances[:-few].sum())


def quantiles(returns: Array) -> dict[str, float]:
    """Of single games, by names such as `5%`."""
    values = np.quantile(returns, QUANTILES).tolist()
    return {f"{share:.0%}": value for share, value in zip(QUANTILES, values, strict=True)}


def describe_heavy_tails(what: str, returns: Array) -> str | None:
    """What a reader must know of the mean of [deals, games], if anything."""
    if not has_heavy_tails(returns):
        return None
    found = quantiles(returns)
    median = found.pop("50%")
    others = ", ".join(f"{share}: {value:+,.2f}" for share, value in found.items())
    return (
        f"a few games decide {what}, so the normal interval may mislead. "
        f"The median is {median:+,.2f}, and the quantiles are {others}"
    )


def warn_of_heavy_tails(what: str, returns: Array) -> None:
    if text := describe_heavy_tails(what, returns):
        warnings.warn(text, stacklevel=1)  # From one place, so that it is shown once.


class FirstReturns:
    """As many rows of returns as it takes to judge the tails, where not all can be kept."""

    def __init__(self) -> None:
        self.returns = np.zeros((0, 0))

    def add(self, returns: Array) -> None:
        if not self.returns.size:
            self.returns = returns
        elif len(self.returns) < _MOST_ROWS:
            self.returns = np.vstack([self.returns, returns])
