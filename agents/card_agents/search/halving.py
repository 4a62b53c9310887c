"""Sequential halving: each round gets an equal share of the budget, and drops the worse half."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array

_MOST_LEAVES = 4096  # In one sample, which bounds the memory.
_HOPELESS = -2.0  # The best rival's advantage, in standard errors, at which all are given up.


class Sample(NamedTuple):
    """Some candidates, each tried in the same new worlds."""

    values: Array  # [worlds, candidates]. A world that holds a NaN is left out.
    nodes: int


def best_candidate(
    candidates: int,
    sample: Callable[[Array, int], Sample],
    nodes: int,
    confidence: float = 0.0,
    head_starts: Array | None = None,
) -> int:
    """The best of so many. `sample(alive, worlds)` tries some of them; ties go to the earlier.

    With a `confidence`, candidate 0 stays to the end, and wins unless a rival's advantage is so
    many standard errors. `head_starts` are added to the sums of the candidates' values.
    """
    kept = 1 if confidence else 0
    alive = np.arange(candidates)
    rounds = (candidates - kept - 1).bit_length() + kept if candidates > 1 else 0
    totals, squares = np.zeros((2, candidates))
    totals += 0 if head_starts is None else head_starts
    spent, worlds, leaves, advantage = 0, 0, 0, 0.0
    for done in range(rounds):
        while (left := nodes * (done + 1) // rounds - spent) > 0:
            # What a leaf costs is known only from those before it, so samples grow step by step.
            affordable = min(left * leaves // max(spent, 1), _MOST_LEAVES) // len(alive)
            size = max(min(affordable, 3 * worlds), 1)
            values, cost = sample(alive, size)
            spent, worlds, leaves = spent + max(cost, 1), worlds + size, leaves + values.size
            decided = ~np.isnan(values).any(axis=1)
            differences = (values - values[:, :1])[decided]
            totals[alive] += differences.sum(axis=0)
            squares[alive] += (differences**2).sum(axis=0)

        rivals = alive[kept:][np.argsort(-totals[alive[kept:]], kind="stable")]
        alive = np.concatenate([alive[:kept], rivals[: (len(rivals) + 1) // 2]])
        if confidence:
            advantage = totals[alive[1]] / math.sqrt(squares[alive[1]] + 1e-12)
        if advantage < _HOPELESS:
            break
    return int(alive[1] if advantage > confidence else alive[0])
