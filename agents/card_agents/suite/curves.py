"""A run's learning curve: its fixed points, when each is due, and what the tables take from it."""

from collections.abc import Sequence

import numpy as np

from card_agents.suite.specs import SELF_PLAY, TaskSpec

_PERCENTS = 1, 3, 10, 20, 40, 70, 100
_FEW_PERCENTS = 1, 10, 100  # In self-play each point needs a best response.
# In multiples of a point's steps: how late a call is worth waiting for, and is still accepted.
_AWAITED, _LATEST = 1.05, 1.1


def point_at(percent: int, budget: int) -> int:
    return max(budget * percent // 100, 1)


def points_of(spec: TaskSpec, budget: int) -> list[int]:
    """In steps. The last one is the budget."""
    percents = _FEW_PERCENTS if spec.track == SELF_PLAY else _PERCENTS
    return sorted({point_at(percent, budget) for percent in percents})


class Schedule:
    """Tells which points an agent stands for: those for which the next call may come too late.

    If that call comes in time after all, the point is due again.
    """

    def __init__(self, points: Sequence[int]) -> None:
        self._ahead, self._scored = list(points), set[int]()
        self._last_call = 0

    def due(self, spent: int) -> list[int]:
        stride, self._last_call = spent - self._last_call, spent
        due = []
        for point in self._ahead:
            if spent < point:
                is_due = spent + stride > _AWAITED * point
            else:
                is_due = spent <= (_AWAITED if point in self._scored else _LATEST) * point
            due += [point] * is_due
        self._ahead = [point for point in self._ahead if point > spent]
        self._scored.update(due)
        return due


def area_under(scores: dict[int, float], points: Sequence[int]) -> float | None:
    """The curve's mean height, with straight lines between the points. It needs all of them."""
    if len(points) < 2 or scores.keys() != set(points):
        return None
    area = np.trapezoid([scores[point] for point in points], points)
    return float(area / (points[-1] - points[0]))
