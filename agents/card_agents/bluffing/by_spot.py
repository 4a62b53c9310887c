"""Like spots compared: opening apart from facing a bet, and the shape of the range in each."""

from collections import defaultdict

import numpy as np

from card_agents.bluffing.cells import Cells, Row, Sample, spot_amounts, spot_figures
from card_agents.bluffing.definitions import DEFINITIONS, SPOTS
from card_agents.bluffing.dips import DipSearch
from card_agents.stats.intervals import Rows, Sums

THIRDS = ("weak", "middling", "strong")  # Of all hands that can be dealt, by equity.


class SpotTally:
    def __init__(self, has_control: bool) -> None:
        self._has_control = has_control
        self._spots, self._positions, self._thirds = Cells(), Cells(), Cells()
        self._dips: dict[tuple[str, int], DipSearch] = defaultdict(DipSearch)

    def add(self, channel: str, own: Sample) -> None:
        """Count the studied player's decisions in one channel's round."""
        if channel == "draw":  # Nobody answers a draw.
            return
        for name in DEFINITIONS:
            amounts = spot_amounts(own, name)
            self._spots.add(channel, name, [own["spot"]], own, amounts)
            self._positions.add(channel, name, [own["spot"], own["position"]], own, amounts)
        able = own.where(own["could_be_aggressive"])
        thirds, counts = np.digitize(able["percentile"], [1 / 3, 2 / 3]), {}
        for number, third in enumerate(THIRDS):
            counts[third] = thirds == number
            counts[f"{third}_bets"] = counts[third] & able["aggressive"]
        self._thirds.add(channel, "", [able["spot"]], able, counts)
        for spot in np.unique(able["spot"]).tolist():
            some = able.where(able["spot"] == spot)
            self._dips[channel, spot].add(some["unit"], some["equity"], some["aggressive"])

    def tables(self) -> dict[str, Rows]:
        return {
            "by_spot": [
                key.row
                | {"spot": SPOTS[key.levels[0]]}
                | spot_figures(key.channel, sums, self._has_control)
                for key, sums in self._spots
            ],
            "by_spot_position": [
                key.row
                | {"spot": SPOTS[key.levels[0]], "position": key.levels[1]}
                | spot_figures(key.channel, sums, self._has_control)
                for key, sums in self._positions
            ],
            "polarization": [
                {"channel": key.channel, "spot": SPOTS[key.levels[0]]}
                | _by_thirds(sums)
                | self._dips[key.channel, key.levels[0]].row()
                for key, sums in self._thirds
            ],
        }


def _by_thirds(sums: Sums) -> Row:
    row: Row = {}
    for third in THIRDS:
        row[f"{third}_decisions"] = int(sums.total(third))
        row |= sums.share(f"{third}_rate", f"{third}_bets", third)
    for end in ("weak", "strong"):
        row |= sums.difference(f"{end}_excess", (f"{end}_bets", end), ("middling_bets", "middling"))
    return row
