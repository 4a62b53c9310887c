"""The table of payoffs, from the leads of all seatings."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from card_agents.stats.comparisons import widening
from card_agents.stats.heavy_tails import has_heavy_tails
from card_agents.stats.intervals import FEWEST_VALUES, mean_interval
from card_envs.compiled import Array

_ROUNDING = 1e-9  # Of a deal's leads. What is left when they cancel must not count as a win.


class Payoffs(NamedTuple):
    """What each agent wins from each other. Every array is [agents, opponents]."""

    means: Array
    low: Array  # The ends of the intervals are NaN where none could be trusted.
    high: Array
    beats: Array  # Whether the payoff is above 0 by more than chance, among all these pairs.
    heavy_tails: Array

    @classmethod
    def of(
        cls, leads: Mapping[tuple[int, int], Array], agents: int, runaway: bool = False
    ) -> "Payoffs":
        """From the leads [deals, seats] of one agent at a table of another, on the same deals."""
        means, low, high = np.zeros((3, agents, agents))
        beats, heavy_tails = np.zeros((2, agents, agents), bool)
        pairs = list(itertools.combinations(range(agents), 2))
        for one, other in pairs:
            there, back = (one, other), (other, one)
            sides = [sign * leads[key] for sign, key in ((1, there), (-1, back)) if key in leads]
            games = np.hstack(sides)
            by_deal = games.mean(axis=1)
            by_deal[np.abs(by_deal) <= _ROUNDING * np.abs(games).mean(axis=1)] = 0
            mean = float(by_deal.mean())
            is_heavy = len(games) >= FEWEST_VALUES and has_heavy_tails(games, runaway)
            ends = None if is_heavy else mean_interval(by_deal)
            means[there], means[back] = mean, 0.0 - mean
            low[there], high[there] = ends or (np.nan, np.nan)
            low[back], high[back] = 0.0 - high[there], 0.0 - low[there]
            heavy_tails[there] = heavy_tails[back] = is_heavy
            if ends:
                reach = widening(len(pairs), len(by_deal)) * np.abs(np.array(ends) - mean)
                beats[there], beats[back] = mean > reach[0], -mean > reach[1]
        return cls(means, low, high, beats, heavy_tails)
