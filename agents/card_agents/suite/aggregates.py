"""Figures across tasks, after Agarwal et al. (2021). Scores come as a matrix [runs, tasks].

Their percentile bootstrap is too narrow with few runs, so the intervals are not theirs. The two
shares here vary at most as much as one trial for each run would, and get Wilson's for that many.
"""

from typing import Any

import numpy as np

from card_agents.stats.intervals import share_interval
from card_envs.compiled import Array

Estimate = tuple[Any, Any]  # A figure, and its interval if there are two runs or more.


def performance_profile(scores: Array, thresholds: Array) -> Estimate:
    """The share of all scores that lie above each threshold. The interval is its lows and highs."""
    counts = [int((scores > threshold).sum()) for threshold in thresholds]
    ends = np.array([share_interval(count, scores.size) for count in counts]).T.tolist()
    return [count / scores.size for count in counts], ends if len(scores) > 1 else None


def probability_of_improvement(scores: Array, others: Array) -> Estimate:
    """How likely a run is to beat one of the others on a task drawn at random. A tie is half."""
    chance = float(np.sign(scores[:, None] - others[None, :]).mean() + 1) / 2
    runs = min(len(scores), len(others))
    trials = runs * scores.shape[1]
    return chance, share_interval(chance * trials, trials) if runs > 1 else None
