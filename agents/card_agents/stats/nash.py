"""Nash averaging (Balduzzi and others, 2018): ratings from a table of payoffs.

`payoffs[i, j]` is what agent i wins from agent j, and so equals `-payoffs[j, i]`.
"""

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    from scipy import linalg, optimize
    from scipy.sparse.csgraph import connected_components

_DUST = 1e-9  # Of the largest payoff.
# Where only one mixture fits, rounding can hide it from the solver, which then needs some slack.
_SLACKS = 0, 1e-7, 1e-5


def nash_mixture(payoffs: Array) -> Array:
    """Of the mixtures of agents that no agent beats, the one with the most entropy.

    Copies count as one agent and share its weight. Otherwise entropy would favour them.
    """
    _, firsts, kinds, copies = np.unique(
        payoffs, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    distinct = payoffs[np.ix_(firsts, firsts)]
    # A very weak agent's losses may be so large that the solver would overlook all other payoffs.
    top = top_group(distinct >= 0)
    weights = np.zeros(len(distinct))
    weights[top] = _most_entropy(_scaled(distinct[np.ix_(top, top)]))
    shares: Array = (weights / copies)[kinds]
    return shares


def nash_averages(payoffs: Array) -> tuple[Array, Array]:
    """Each agent's payoff against the Nash mixture, and its weight in that mixture."""
    weights = nash_mixture(payoffs)
    ratings = payoffs @ weights
    is_best = (weights > 0) | (ratings > -_DUST * (np.abs(payoffs) @ weights))
    return np.where(is_best, 0.0, ratings), weights


def best_first(payoffs: Array) -> list[int]:
    """The agents by their rating. Equal ones are rated again, by their games with each other."""
    ratings, weights = nash_averages(payoffs)
    order = np.argsort(-ratings, kind="stable")
    gaps = ~np.isclose(ratings[order][1:], ratings[order][:-1], rtol=_DUST, atol=0)
    if not gaps.any():
        return [int(each) for each in np.argsort(-weights.round(9), kind="stable")]
    groups = np.split(order, np.flatnonzero(gaps) + 1)
    return [int(own[each]) for own in groups for each in best_first(payoffs[np.ix_(own, own)])]


def rating_intervals(low: Array, high: Array) -> Array:
    """[agents, 2]: bounds on the ratings in all tables of payoffs between `low` and `high`.

    A bootstrap would cover too seldom, since near a tie a rating is no smooth function of the
    payoffs. But no agent beats the true mixture even at its low payoffs, and so each bound is a
    linear program over the mixtures of which that holds.
    """
    top = top_group(high >= 0)
    never_beaten = _scaled(low[np.ix_(top, top)])

    def least(values: Array) -> float:
        own = values[top]
        mixture = _solved(_scaled(own), never_beaten, len(top)) if len(top) > 1 else np.ones(1)
        return float(own @ mixture)

    ends = [
        (least(own_low), -least(-own_high)) for own_low, own_high in zip(low, high, strict=True)
    ]
    return np.minimum(ends, 0.0) + 0.0  # No rating is above 0.


def top_group(holds_its_own: Array) -> Array:
    """The fewest agents that beat all others, from whether each agent is unbeaten by each."""
    _, groups = connected_components(holds_its_own, connection="strong")
    return np.flatnonzero(groups == groups[holds_its_own.sum(axis=1).argmax()])


def _scaled(values: Array) -> Array:
    scaled: Array = values / (np.abs(values).max() or 1)
    return scaled


def _solved(costs: Array, at_most_zero: Array, weights: int) -> Array:
    """The x >= 0 of least cost with `at_most_zero @ x <= 0`, whose first `weights` add up to 1."""
    adds_to_one = {"A_eq": [np.arange(len(costs)) < weights], "b_eq": [1]}
    for slack in _SLACKS:
        found = optimize.linprog(costs, at_most_zero, [slack] * len(at_most_zero), **adds_to_one)
        if found.success:
            solution: Array = found.x
            return solution
    raise RuntimeError(f"SciPy found no Nash mixture: {found.message}")


def _widest_equilibrium(payoffs: Array) -> Array:
    """An equilibrium that uses every agent that any equilibrium uses.

    By Tucker's theorem, there is one in which each agent either has a weight or loses to it. So
    this makes the smallest sum of an agent's weight and its loss as large as it can be.
    """
    size = len(payoffs)
    zeros, ones = np.zeros((size, 1)), np.ones((size, 1))
    rows = np.block([[payoffs, zeros], [payoffs - np.eye(size), ones]])
    mixture = _solved(np.r_[np.zeros(size), -1], rows, size)[:-1]
    weights = np.where(mixture > np.abs(payoffs @ mixture), mixture, 0)
    normalized: Array = weights / weights.sum()
    return normalized


def _most_entropy(payoffs: Array) -> Array:
    if len(payoffs) == 1:
        return np.ones(1)
    weights = _widest_equilibrium(payoffs)
    used = weights > 0
    start, of_others = weights[used], payoffs[np.ix_(~used, used)]
    # The ways to move weight that leave each used agent's payoff at 0. Mostly there is none.
    ways = linalg.null_space(np.vstack([payoffs[np.ix_(used, used)], np.ones(len(start))]), _DUST)
    if not ways.size:
        return weights

    def less_entropy(move: Array) -> tuple[float, Array]:
        own = np.maximum(start + ways @ move, 1e-300)
        return float(own @ np.log(own)), ways.T @ np.log(own)

    rows = np.vstack([np.eye(len(start)), -of_others])  # No weight below 0, and no payoff above.
    limits = optimize.LinearConstraint(rows @ ways, -rows @ start)
    how = {"jac": True, "method": "SLSQP", "constraints": limits, "tol": 1e-14}
    found = optimize.minimize(less_entropy, np.zeros(ways.shape[1]), **how)
    moved = start + ways @ found.x
    if (rows @ moved).min() > -_SLACKS[1]:  # It may stray where payoffs differ hugely in size.
        weights[used] = np.maximum(moved, 0)
    return weights
