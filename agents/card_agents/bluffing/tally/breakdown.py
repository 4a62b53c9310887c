"""Sums over decisions, kept apart for each row of a report's table."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from card_agents.bluffing.columns import Columns
from card_agents.stats.intervals import Rows, Sums
from card_envs.compiled import Array

Amounts = Mapping[str, Array]  # Each has a number for each decision.
Row = dict[str, Any]


class Sample:
    """Some of a part's decisions. A column is picked out when it is first asked for."""

    def __init__(self, columns: Columns, rows: Array, deals: int) -> None:
        self._columns, self._rows, self.deals = columns, rows, deals
        self._picked = Columns()

    @classmethod
    def of(cls, columns: Columns) -> "Sample":
        """All of them, with a column `unit` that numbers their clusters from 0."""
        units = np.cumsum(opens_run(columns["cluster"])) - 1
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


class Split(NamedTuple):
    """A way to divide decisions among rows, such as by position."""

    levels: Callable[[Sample], Array]  # A small whole number for each decision.
    labels: Callable[[int], Row]  # What names the row of one level.


class Breakdown:
    """One table: a row for each subject and each combination of levels that occurs.

    A subject says whose decisions are counted and how, as by its `channel` and `definition`.
    """

    def __init__(self, figures: Callable[[Sums], Row], *splits: Split) -> None:
        self._figures, self._splits = figures, splits
        self._sums: dict[tuple[tuple[Any, ...], tuple[int, ...]], Sums] = {}

    def add(self, subject: Row, sample: Sample, amounts: Amounts) -> None:
        if not len(sample):
            return
        levels = [split.levels(sample).astype(np.int64) for split in self._splits]
        shape, deals = [int(level.max()) + 1 for level in levels], sample.deals
        cells = np.ravel_multi_index(levels, shape) if levels else np.zeros(len(sample), np.int64)
        occurs = np.bincount(cells) > 0
        found = np.flatnonzero(occurs)
        places = (np.cumsum(occurs) - 1)[cells] * deals + sample["unit"]
        sums = np.array([np.bincount(places, a, len(found) * deals) for a in amounts.values()])
        for place, cell in enumerate(found):
            key = tuple(subject.items()), tuple(map(int, np.unravel_index(cell, shape)))
            if key not in self._sums:
                self._sums[key] = Sums([*amounts])
            self._sums[key].add(sums[:, place * deals : (place + 1) * deals])

    def rows(self) -> Rows:
        rows = []
        for (subject, levels), sums in sorted(self._sums.items()):
            row = dict(subject)
            for split, level in zip(self._splits, levels, strict=True):
                row |= split.labels(level)
            rows.append(row | self._figures(sums))
        return rows
