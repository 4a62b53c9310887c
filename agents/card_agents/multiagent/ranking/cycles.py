"""Finding cycles of agents, in which each beats the next and the last beats the first."""

import numpy as np

from card_envs.compiled import Array


def find_cycles(margins: Array) -> list[list[int]]:
    """A few cycles that between them hold every agent that lies on any cycle.

    `margins[i, j]` is above 0 where i beats j. The shortest cycles come first, and of those the
    one whose smallest margin is largest. A cycle is left out if it would show no further agent.
    """

    def plainest_first(cycle: list[int]) -> tuple[int, float]:
        return len(cycle), -margins[cycle, np.roll(cycle, -1)].min()

    found = (_cycle_through(start, margins) for start in range(len(margins)))
    cycles, shown = [], set[int]()
    for cycle in sorted(filter(None, found), key=plainest_first):
        if not shown.issuperset(cycle):
            cycles.append(cycle)
            shown.update(cycle)
    return cycles


def _cycle_through(start: int, margins: Array) -> list[int] | None:
    """Of the shortest cycles through this agent, the one with the largest smallest margin."""
    widest = margins[start]  # The smallest margin on the best way to each agent, in so many steps.
    came_from = []
    for _ in range(len(margins) - 1):
        ways = np.minimum(widest[:, None], margins)
        came_from.append(ways.argmax(axis=0))
        widest = ways.max(axis=0)
        if widest[start] > 0:
            backwards = [start]
            for before in reversed(came_from):
                backwards.append(int(before[backwards[-1]]))
            return [start, *reversed(backwards[1:])]
    return None
