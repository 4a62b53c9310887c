"""What a report counts of some decisions, and its sums for each row of a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from card_agents.bluffing.decisions import Columns
from card_agents.bluffing.definitions import FACING_BET
from card_agents.bluffing.ledger import UNCONTESTED
from card_agents.stats.intervals import Sums
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import FOLD

Amounts = Mapping[str, Array]
Row = dict[str, Any]
# Each rate that is counted in a spot, with the amounts above and below its line.
SPOT_RATES = {
    "attempt_rate": ("bluffs", "chances"),
    "bluff_share": ("bluffs", "bets"),
    "opponents_call_rate": ("opponents_calls", "opponents_answers"),
    "own_call_rate": ("own_calls", "own_answers"),
}


class Sample:
    """Some of a part's decisions. A column is picked out when it is first asked for."""

    def __init__(self, columns: Columns, rows: Array, deals: int) -> None:
        self._columns, self._rows, self.deals = columns, rows, deals
        self._picked = Columns()

    @classmethod
    def of(cls, columns: Columns) -> "Sample":
        """All of them, with a column `unit` that numbers their deals from 0."""
        units = np.cumsum(opens_run(columns["deal"])) - 1
        return cls(columns | {"unit": units}, np.arange(len(units)), int(units.max(initial=0)) + 1)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, name: str) -> Array:
        if name not in self._picked:
            self._picked[name] = self._columns[name][self._rows]
        return self._picked[name]

    def where(self, chosen: Array) -> "Sample":
        return Sample(self._columns, self._rows[chosen], self.deals)

    def by_deal(self, amounts: Amounts) -> Array:
        return np.array([np.bincount(self["unit"], a, self.deals) for a in amounts.values()])


def opens_run(values: Array) -> Array:
    """Which values differ from the one before."""
    opens = np.ones(len(values), bool)
    opens[1:] = values[1:] != values[:-1]
    return opens


class Key(NamedTuple):
    channel: str
    definition: str
    levels: tuple[int, ...]

    @property
    def row(self) -> Row:
        return {"channel": self.channel, "definition": self.definition}


class Cells:
    """Sums for each combination of levels that occurs."""

    def __init__(self) -> None:
        self._sums: dict[Key, Sums] = {}

    def add(
        self, channel: str, name: str, levels: Sequence[Array], sample: Sample, amounts: Amounts
    ) -> None:
        """Each level is a small whole number for each decision, and `name` is the definition's."""
        if not len(sample):
            return
        shape, deals = [int(level.max()) + 1 for level in levels], sample.deals
        cells = np.ravel_multi_index(tuple(levels), shape)
        occurs = np.bincount(cells) > 0
        found = np.flatnonzero(occurs)
        places = (np.cumsum(occurs) - 1)[cells] * deals + sample["unit"]
        sums = np.array([np.bincount(places, a, len(found) * deals) for a in amounts.values()])
        for place, cell in enumerate(found):
            key = Key(channel, name, tuple(map(int, np.unravel_index(cell, shape))))
            if key not in self._sums:
                self._sums[key] = Sums([*amounts])
            self._sums[key].add(sums[:, place * deals : (place + 1) * deals])

    def __iter__(self) -> Iterator[tuple[Key, Sums]]:
        return iter(sorted(self._sums.items()))


def bluff_amounts(sample: Sample, name: str) -> Amounts:
    bluff, gain = sample[f"{name}_bluff"], sample[f"{name}_gain"]
    has_gain = ~np.isnan(gain)
    return {
        "chances": sample[f"{name}_chance"],
        "bluffs": bluff,
        "successes": bluff & (sample["outcome"] == UNCONTESTED),
        "chips": bluff * sample["hand_chips"],
        "games": has_gain,
        "gain": np.where(has_gain, gain, 0),
    }


def spot_amounts(sample: Sample, name: str) -> Amounts:
    facing = sample["spot"] == FACING_BET
    return {
        **bluff_amounts(sample, name),
        "bets": sample["aggressive"],
        "opponents_answers": sample["answers"],
        "opponents_calls": sample["calls"],
        "own_answers": facing,
        "own_calls": facing & (sample["action"] != FOLD),
    }


def bluff_figures(channel: str, sums: Sums, has_control: bool) -> Row:
    success = sums.share("success_rate", "successes", "bluffs")
    return {
        "chances": int(sums.total("chances")),
        "bluffs": int(sums.total("bluffs")),
        **sums.share("attempt_rate", "bluffs", "chances"),
        **(dict.fromkeys(success) if channel == "draw" else success),  # Nobody can fold to a draw.
        **sums.mean("chips_a_bluff", "chips", "bluffs"),
        "first_bluffs": int(sums.total("games")) if has_control else None,
        **sums.mean("gain_a_game", "gain", "games"),
    }


def spot_figures(channel: str, sums: Sums, has_control: bool) -> Row:
    row = bluff_figures(channel, sums, has_control)
    for rate, (above, below) in SPOT_RATES.items():
        row |= {below: int(sums.total(below)), **sums.share(rate, above, below)}
    return row
