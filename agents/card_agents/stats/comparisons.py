"""Telling which of many means differ from 0, when chance alone makes some of them seem to."""

from card_agents.stats.intervals import student
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    from scipy.special import stdtrit


def widening(comparisons: int, values: int) -> float:
    """How many times longer 95% intervals must be, for all of them at once to hold in 95%.

    This is Bonferroni's correction, for means of so many values each.
    """
    return float(stdtrit(values - 1, 1 - 0.025 / comparisons)) / student(values - 1)
