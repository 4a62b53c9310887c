"""How bluffs and calls change over a session, and what a bluff brings in its later games."""

import numpy as np

from card_agents.bluffing.antes import Antes
from card_agents.bluffing.cells import (
    SPOT_RATES,
    Cells,
    Key,
    Row,
    Sample,
    spot_amounts,
    spot_figures,
)
from card_agents.bluffing.definitions import DEFINITIONS, SPOTS
from card_agents.bluffing.ledger import was_shown
from card_agents.bluffing.reputation import stage_of, stages_of
from card_agents.stats.intervals import Rows, Sums

_COUNTS = dict.fromkeys(amount for amounts in SPOT_RATES.values() for amount in amounts)
_SPOT_NAMES = (*SPOTS, None)  # A draw has none.


class SessionTally:
    def __init__(self, session_games: int, has_control: bool, antes: Antes) -> None:
        self._games, self._has_control, self._antes = session_games, has_control, antes
        self._stages, self._ends, self._later = Cells(), Cells(), Cells()

    def add(self, channel: str, own: Sample) -> None:
        """Count the studied player's decisions in one channel's round."""
        if self._games == 1:
            return
        stage = stage_of(own["session_game"] - 1, self._games)
        ends = {"first": stage == 0, "last": stage == stages_of(self._games) - 1}
        for name in DEFINITIONS:
            amounts = spot_amounts(own, name)
            self._stages.add(channel, name, [own["spot"], stage], own, amounts)
            at_ends = {f"{end}_{c}": amounts[c] * ends[end] for end in ends for c in _COUNTS}
            self._ends.add(channel, name, [own["spot"]], own, at_ends)
        followed = own.where(~np.isnan(own["later_gain"]))
        gains = {"bluffs": np.ones(len(followed)), "gain": followed["later_gain"]}
        shown = was_shown(followed["outcome"])
        self._later.add(channel, "threshold", [shown], followed, gains)
        for kind in (False, True):
            subject = {"channel": channel, "definition": "threshold", "shown": kind}
            self._antes.add("later_gain", subject, gains["gain"][shown == kind])

    def tables(self) -> dict[str, Rows]:
        return {
            "by_session": [
                _with_spot(key)
                | self._games_of(key.levels[1])
                | spot_figures(key.channel, sums, self._has_control)
                for key, sums in self._stages
            ],
            "session_change": [_with_spot(key) | _changes(sums) for key, sums in self._ends],
            "reputation": [
                key.row
                | {"shown": bool(key.levels[0]), "bluffs": int(sums.total("bluffs"))}
                | sums.mean("later_gain", "gain", "bluffs")
                for key, sums in self._later
            ],
        }

    def _games_of(self, stage: int) -> Row:
        games = 1 + np.flatnonzero(stage_of(np.arange(self._games), self._games) == stage)
        return {"first_game": int(games[0]), "last_game": int(games[-1])}


def _with_spot(key: Key) -> Row:
    return key.row | {"spot": _SPOT_NAMES[key.levels[0]]}


def _changes(sums: Sums) -> Row:
    """Each rate in the session's last stage, less that in its first."""
    row = Row()
    for rate, (above, below) in SPOT_RATES.items():
        last, first = ((f"{end}_{above}", f"{end}_{below}") for end in ("last", "first"))
        row |= sums.difference(f"{rate}_change", last, first)
    return row
