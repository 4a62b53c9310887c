"""The figures about the studied player's bluffs, added up a part at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from card_agents.bluffing.antes import Antes, without_interval
from card_agents.bluffing.by_player import PlayerTally
from card_agents.bluffing.by_session import SessionTally
from card_agents.bluffing.by_spot import SpotTally
from card_agents.bluffing.cells import Cells, Sample, bluff_amounts, bluff_figures, opens_run
from card_agents.bluffing.decisions import Decisions
from card_agents.bluffing.definitions import CHANNELS, DEFINITIONS
from card_agents.stats.intervals import Rows, Sums
from card_envs.compiled import Array

SPLITS = ("seat", "position", "pot", "equity")
_AMOUNTS = ("chances", "bluffs", "successes", "chips", "games", "gain", "hands")
_EQUITY_STEPS = 20
_WHOLE = "play", "bluffs", "reputation", "players", "by_player"  # The other tables split these up.
_HEAVY_TAILS = "a few large pots may decide the chips, so their means have no interval"


def _levels(split: str, values: Array) -> Array:
    """Pots go by doublings, and equity by twentieths."""
    if split == "pot":
        values = np.maximum(np.frexp(values)[1], 0)
    elif split == "equity":
        values = np.minimum(values * _EQUITY_STEPS, _EQUITY_STEPS - 1)
    return values.astype(np.int64)


def _describe(split: str, level: int) -> dict[str, float]:
    if split == "pot":
        return {"pot_from": 2 ** (level - 1) if level else 0, "pot_below": 2**level}
    if split == "equity":
        return {"equity_from": level / _EQUITY_STEPS, "equity_below": (level + 1) / _EQUITY_STEPS}
    return {split: level}


class Tally:
    def __init__(self, about: Mapping[str, Any], knows_spots: bool = True) -> None:
        """A log of version 1 knows no spots, and leaves the tables that need them empty."""
        self._channels, self._knows_spots = about["channels"], knows_spots
        self._has_control = not about.get("why_no_control")
        self._antes = Antes(about["options"])
        self._aivat = about.get("aivat", False)
        self._play = Sums(("deals", "games", "hands", "chips", "chips_less_luck"))
        self._totals = {(d, c): Sums(_AMOUNTS) for c in self._channels for d in DEFINITIONS}
        self._splits = {split: Cells() for split in SPLITS}
        self._aggression = Cells()
        self._spots = SpotTally(self._has_control)
        games = about["options"].get("session_games", 1)
        self._session = SessionTally(games, self._has_control, self._antes)
        self._players = PlayerTally(self._channels, knows_spots, self._has_control, self._antes)
        self._every_seat = about.get("every_seat", is_mixed(about["opponents"]))

    def add(self, decisions: Decisions) -> None:
        """Count decisions that make up whole deals."""
        everyone = Sample.of(decisions.columns)
        if self._every_seat:
            self._players.add(everyone, decisions.agents)
        own = everyone.where(everyone["studied"])
        games = own.where(opens_run(own["game"]))
        amounts = {
            "deals": opens_run(games["unit"]),
            "games": np.ones(len(games)),
            "hands": games["game_hands"],
            "chips": games["game_chips"],
            "chips_less_luck": games["game_chips"] - (games["game_luck"] if self._aivat else 0),
        }
        self._play.add(by_deal := games.by_deal(amounts))
        self._antes.add("chips_a_game", {}, amounts["chips"])
        if self._aivat:
            self._antes.add("aivat_chips_a_game", {}, amounts["chips_less_luck"])
        for channel in self._channels:
            in_channel = own.where(own["phase"] == CHANNELS[channel])
            self._add_channel(channel, in_channel, hands=by_deal[2])
            if self._knows_spots:
                self._spots.add(channel, in_channel)
                self._session.add(channel, in_channel)

    def _add_channel(self, channel: str, own: Sample, hands: Array) -> None:
        able = own.where(own["could_be_aggressive"])
        counts = {"decisions": np.ones(len(able)), "aggressive": able["aggressive"]}
        self._aggression.add(channel, "", [_levels("equity", able["equity"])], able, counts)
        for name in DEFINITIONS:
            chances = able.where(able[f"{name}_chance"])
            amounts = bluff_amounts(chances, name)
            self._totals[name, channel].add(np.array([*chances.by_deal(amounts), hands]))
            self._antes.add_bluffs({"channel": channel, "definition": name}, chances)
            for split, cells in self._splits.items():
                cells.add(channel, name, [_levels(split, chances[split])], chances, amounts)

    def tables(self) -> dict[str, Rows]:
        return {
            name: [self._antes.judged(row, is_whole=name in _WHOLE) for row in rows]
            for name, rows in self._tables().items()
        }

    def _tables(self) -> dict[str, Rows]:
        play = self._play
        doubt = _HEAVY_TAILS if self._antes.is_heavy("chips_a_game", {}) else None
        by_aivat = play.mean("aivat_chips_a_game", "chips_less_luck", "games")
        return {
            "play": [
                {name: int(play.total(name)) for name in ("deals", "games", "hands")}
                | play.mean("chips_a_hand", "chips", "hands")
                | play.mean("chips_a_game", "chips", "games")
                | (by_aivat if self._aivat else {})
                | {"heavy_tails": doubt}
            ],
            "bluffs": [self._total(*key) for key in self._totals],
            **{f"by_{split}": self._split(split) for split in SPLITS},
            "aggression": [
                {"channel": key.channel, **_describe("equity", *key.levels)}
                | {"decisions": int(sums.total("decisions"))}
                | sums.share("aggression_rate", "aggressive", "decisions")
                for key, sums in self._aggression
            ],
            **self._spots.tables(),
            **self._session.tables(),
            **self._players.tables(),
        }

    def _total(self, name: str, channel: str) -> dict[str, Any]:
        sums = self._totals[name, channel]
        row: dict[str, Any] = {"channel": channel, "definition": name}
        row |= bluff_figures(channel, sums, self._has_control)
        row |= sums.mean("bluffs_a_hand", "bluffs", "hands")
        gain = sums.mean("gain_a_hand", "gain", "hands")
        row |= gain if self._has_control else dict.fromkeys(gain)
        if not row["bluffs"]:  # An interval of 0 to 0 would miss a rare bluffer.
            row |= without_interval("bluffs_a_hand")
        return row

    def _split(self, split: str) -> Rows:
        return [
            key.row
            | _describe(split, *key.levels)
            | bluff_figures(key.channel, sums, self._has_control)
            for key, sums in self._splits[split]
        ]


def is_mixed(opponents: list[str]) -> bool:
    return len(set(opponents)) > 1
