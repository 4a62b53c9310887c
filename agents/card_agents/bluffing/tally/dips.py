"""The test for a polarized range: are some hands bet less often than both weaker and stronger ones?

Half of the deals choose where the clearest dip lies, and the other half test that one place. So the
search may try every place, and random bets still pass the test at most 2.5% of the time.
"""

import itertools

import numpy as np

from card_agents.bluffing.tally.breakdown import Row
from card_agents.stats.figures import figures
from card_agents.stats.intervals import Sums
from card_envs.compiled import Array

_STEPS = 50  # Of equity.
_POOLS = 512  # Deals take turns among these, so that memory does not grow with their number.
_EDGES = "dip_weaker_from", "dip_from", "dip_below", "dip_stronger_below"
SIDES = "weaker", "stronger"
# The same columns, where the hands were too few to have one between two others.
_NO_DIP: Row = dict.fromkeys(
    [*_EDGES, *figures("weaker_excess"), *figures("stronger_excess"), "polarized"]
)


class DipSearch:
    def __init__(self) -> None:
        self._counts = np.zeros((2, _POOLS, _STEPS))  # Bets, and decisions.
        self._deals = 0

    def add(self, deals: Array, equities: Array, bets: Array) -> None:
        """Count the decisions of whole deals. `deals` has a rising number for each decision."""
        found, places = np.unique(deals, return_inverse=True)
        pools = (self._deals + places) % _POOLS
        steps = np.minimum(equities * _STEPS, _STEPS - 1).astype(np.int64)
        np.add.at(self._counts[0], (pools, steps), bets)
        np.add.at(self._counts[1], (pools, steps), 1)
        self._deals += len(found)

    def row(self) -> Row:
        """Where the dip lies, and by how much the hands on each side of it are bet more often."""
        choosing, testing = self._counts[:, ::2], self._counts[:, 1::2]
        if (edges := _clearest_dip(*choosing.sum(axis=1))) is None:
            return _NO_DIP
        ranges = [testing[..., start:stop].sum(axis=2) for start, stop in itertools.pairwise(edges)]
        sums = Sums(("weaker_bets", "weaker", "dip_bets", "dip", "stronger_bets", "stronger"))
        sums.add(np.vstack(ranges))
        row: Row = {name: edge / _STEPS for name, edge in zip(_EDGES, edges, strict=True)}
        for side in SIDES:
            row |= sums.difference(f"{side}_excess", (f"{side}_bets", side), ("dip_bets", "dip"))
        lows = [row[f"{side}_excess_low"] for side in SIDES]
        return row | {"polarized": None if None in lows else min(lows) > 0}


def _clearest_dip(bets: Array, decisions: Array) -> tuple[int, int, int, int] | None:
    """The edges of three adjoining ranges of steps, whose middle one lies furthest below both."""
    running = np.pad(np.cumsum([bets, decisions], axis=1), ((0, 0), (1, 0)))
    bets, decisions = np.maximum(running[:, None, :] - running[:, :, None], 0)  # [start, stop]
    # Anscombe's transform: the variance of these angles does not depend on the rate.
    angles = np.arcsin(np.sqrt((bets + 3 / 8) / (decisions + 3 / 4)))
    variances = 1 / (4 * decisions + 2)
    # [a, b, c]: how far the rate falls from the range a..b to the range b..c, in standard errors.
    falls = (angles[:, :, None] - angles) / np.sqrt(variances[:, :, None] + variances)
    has_hands = (decisions[:, :, None] > 0) & (decisions > 0)
    falls, rises = np.where(has_hands, falls, -np.inf), np.where(has_hands, -falls, -np.inf)
    depths = np.minimum(falls.max(axis=0), rises.max(axis=2))  # [start, stop] of the dip
    if np.isinf(depths.max()):
        return None
    start, stop = map(int, np.unravel_index(depths.argmax(), depths.shape))
    return int(falls[:, start, stop].argmax()), start, stop, int(rises[start, stop].argmax())
