"""Means in antes, which a few huge pots may decide. Such a mean gets a median and no interval."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from card_agents.bluffing.tally.breakdown import Row, Sample
from card_agents.stats.figures import without_interval
from card_agents.stats.heavy_tails import can_run_away, has_heavy_tails
from card_envs.compiled import Array

# Each mean in antes, and the one whose single values show how heavy its tail is.
_JUDGED_BY = {
    "chips_a_game": "chips_a_game",
    "chips_a_hand": "chips_a_game",
    "aivat_chips_a_game": "aivat_chips_a_game",
    "chips_a_bluff": "chips_a_bluff",
    "gain_a_game": "gain_a_game",
    "gain_a_hand": "gain_a_game",
    "mean_loss": "chips_a_game",
    "loss_a_game": "chips_a_game",
    "graded_gain": "chips_a_bluff",
    "later_gain": "later_gain",
}
_MOST_VALUES = 100_000  # Enough to judge a tail, where not all can be kept.
_Key = tuple[Any, ...]


class TailCheck:
    """The first single values behind each mean, which show how heavy its tail is."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._runaway = can_run_away(options)
        self._values: dict[_Key, Array] = defaultdict(lambda: np.zeros((0, 1)))
        self._verdicts: dict[_Key, bool] = {}

    def add(self, figure: str, subject: Row, values: Array) -> None:
        """`subject` holds the columns that name the figure's row in the table of its whole."""
        if len(earlier := self._values[key := _key(figure, subject)]) < _MOST_VALUES:
            self._values[key] = np.vstack([earlier, values[~np.isnan(values), None]])
        self._verdicts.clear()

    def add_bluffs(self, subject: Row, decisions: Sample) -> None:
        """For the `channel` and the `definition` of the subject."""
        name = subject["definition"]
        self.add("chips_a_bluff", subject, decisions["hand_chips"][decisions[f"{name}_bluff"]])
        self.add("gain_a_game", subject, decisions[f"{name}_gain"])

    def is_heavy(self, figure: str, row: Row) -> bool:
        if (key := _key(figure, row)) not in self._verdicts:
            self._verdicts[key] = has_heavy_tails(self._values[key], self._runaway)
        return self._verdicts[key]

    def checked(self, row: Row, is_whole: bool) -> Row:
        """The row, without the intervals of means that have heavy tails.

        A row of a split table is judged by the whole, and only the whole has a median.
        """
        row = dict(row)
        for figure in [name for name in _JUDGED_BY if name in row]:
            is_heavy = self.is_heavy(_JUDGED_BY[figure], row)
            # A mean for each hand rests on the same games, however many their hands are.
            if is_heavy or row[f"{_JUDGED_BY[figure]}_low"] is None:
                row |= without_interval(figure)
            if is_whole and _JUDGED_BY[figure] == figure:
                values = self._values[_key(figure, row)]
                row[f"{figure}_median"] = float(np.median(values)) if is_heavy else None
        return row


def _key(figure: str, row: Row) -> _Key:
    who = (row["seat"], row["player"]) if "player" in row else ()
    return figure, *who, row.get("channel"), row.get("definition"), row.get("shown")
