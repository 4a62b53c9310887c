"""From a table of payoffs to the ranking's rows, cycles and table, by the agents' names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from card_agents.multiagent.ranking.cycles import find_cycles
from card_agents.multiagent.ranking.entrants import Entrant
from card_agents.multiagent.ranking.payoffs import Payoffs
from card_agents.stats.nash import best_first, nash_averages, rating_intervals
from card_envs.compiled import Array


def rate(payoffs: Payoffs) -> tuple[Array, Array, Array]:
    """The ratings, their intervals [agents, 2], and the weights in the Nash mixture.

    Any payoff may decide who is in the mixture. So if one has no interval, all ends are NaN.
    """
    ratings, weights = nash_averages(payoffs.means)
    if np.isnan(payoffs.low).any():
        return ratings, np.full((len(ratings), 2), np.nan), weights
    low, high = rating_intervals(payoffs.low, payoffs.high).T
    return ratings, np.stack([np.minimum(low, ratings), np.maximum(high, ratings)], 1), weights


def named_figures(payoffs: Payoffs, entrants: Sequence[Entrant], games: int) -> dict[str, Any]:
    """The fields `ranking`, `cycles` and `payoffs` of a `Ranking`."""
    ratings, intervals, weights = rate(payoffs)
    best = best_first(payoffs.means)
    ranking = [
        {
            "agent": name,
            "rating": float(ratings[number]),
            "rating_interval": _interval(*intervals[number]),
            "nash_weight": float(weights[number]) / len(entrants[number].names),
            "run": entrants[number].run,
            "steps": entrants[number].steps,
        }
        for number in best
        for name in entrants[number].names
    ]
    margins = np.where(payoffs.beats, payoffs.means, 0)[np.ix_(best, best)]
    cycles = [[entrants[best[n]].names[0] for n in cycle] for cycle in find_cycles(margins)]
    order = [number for number in best for _ in entrants[number].names]
    cells = np.ix_(order, order)
    table = {
        "agents": [row["agent"] for row in ranking],
        "payoff": payoffs.means[cells].tolist(),
        "payoff_interval": [
            [_interval(payoffs.low[one, other], payoffs.high[one, other]) for other in order]
            for one in order
        ],
        "beats": payoffs.beats[cells].tolist(),
        "games": [[games * (one != other) for other in order] for one in order],
    }
    return {"ranking": ranking, "cycles": cycles, "payoffs": table}


def _interval(low: float, high: float) -> list[float] | None:
    return None if np.isnan(low) else [float(low), float(high)]
