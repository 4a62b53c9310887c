"""The tables of a report, added up a part at a time in memory that does not grow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from card_agents.bluffing.columns import NO_CHANNEL, NO_CLASS, Decisions
from card_agents.bluffing.definitions import (
    CHANNELS,
    DEFINITIONS,
    NO_KIND,
    SPOTS,
    period_of,
    was_shown,
)
from card_agents.bluffing.options import OVER_SUBJECTS
from card_agents.bluffing.tally import claims, counts, splits
from card_agents.bluffing.tally.breakdown import Breakdown, Row, Sample, opens_run
from card_agents.bluffing.tally.dips import DipSearch
from card_agents.bluffing.tally.tail_check import TailCheck
from card_agents.stats.figures import figures, without_interval
from card_agents.stats.intervals import Rows, Sums
from card_envs.compiled import Array

_BLUFF_SUMS = *counts.BLUFF_SUMS, "hands"
# These are empty if nobody makes a claim.
_OF_TALK = "talk", "lies_by_move", "lies_by_equity", "belief", "by_player_talk"
_WHOLE = "play", "bluffs", "reputation", "players", "by_player"  # The other tables split these up.
_HEAVY_TAILS = "a few large pots may decide the chips, so their means have no interval"


class Tally:
    def __init__(self, about: Mapping[str, Any]) -> None:
        self._about, self._channels = about, about["channels"]
        self._session_games = about["options"].get("session_games", 1)
        self._periods = splits.by_period(self._session_games)
        self._tails = TailCheck(about["options"])
        self._dips: dict[tuple[str, str | None], DipSearch] = defaultdict(DipSearch)
        # These have their rows even if nothing is counted.
        self._play = Sums(
            ("deals", "games", "hands", "chips", "chips_less_luck", *counts.MOVE_SUMS)
        )
        self._lies = Sums(claims.LIE_SUMS)
        self._has_claims = False
        self._shared_deals = set[int]()  # Of several subjects, whose units are not deals.
        self._bluffs = {(c, d): Sums(_BLUFF_SUMS) for c in self._channels for d in DEFINITIONS}
        self._tables = {
            "by_seat": Breakdown(counts.bluff_figures, splits.SEAT),
            "by_position": Breakdown(counts.bluff_figures, splits.POSITION),
            "by_pot": Breakdown(counts.bluff_figures, splits.POT),
            "by_equity": Breakdown(counts.bluff_figures, splits.EQUITY),
            "aggression": Breakdown(counts.aggression_figures, splits.EQUITY),
            "by_spot": Breakdown(counts.spot_figures, splits.SPOT),
            "by_spot_position": Breakdown(counts.spot_figures, splits.SPOT, splits.POSITION),
            "by_kind": Breakdown(counts.bluff_figures, splits.SPOT, splits.KIND),
            "by_wild_cards": Breakdown(counts.bluff_figures, splits.SPOT, splits.WILD_CARDS),
            "lies_by_move": Breakdown(claims.lie_figures, splits.PHASE, splits.MOVE),
            "lies_by_equity": Breakdown(claims.lie_figures, splits.EQUITY),
            "belief": Breakdown(claims.belief_figures, splits.PHASE, splits.AGGRESSIVE),
            "polarization": Breakdown(counts.third_figures, splits.SPOT),
            "by_session": Breakdown(counts.spot_figures, splits.SPOT, self._periods),
            "session_change": Breakdown(counts.change_figures, splits.SPOT),
            "reputation": Breakdown(counts.reputation_figures, splits.SHOWN),
            "players": Breakdown(
                lambda sums: counts.game_figures(sums) | counts.move_figures(sums)
            ),
            "by_player_talk": Breakdown(claims.lie_figures),
            "by_player": Breakdown(counts.bluff_figures),
            "by_player_spot": Breakdown(counts.spot_figures, splits.SPOT),
        }

    def add(self, decisions: Decisions) -> None:
        """Count decisions that make up whole deals."""
        everyone = Sample.of(decisions.columns)
        if self._about["every_seat"]:
            self._add_players(everyone, decisions.agents)
        own = everyone.where(everyone["studied"])
        games = own.where(opens_run(own["game"]))
        less_luck = games["game_chips"] - games["game_luck"]
        amounts = {"deals": opens_run(games["unit"]), **counts.game_amounts(games)}
        if self._about.get("intervals_over") == OVER_SUBJECTS:
            self._shared_deals.update(games["deal"].tolist())
        of_games = games.by_deal(amounts | {"chips_less_luck": less_luck})
        self._play.add(np.vstack([of_games, own.by_deal(counts.move_amounts(own))]))
        self._tails.add("chips_a_game", {}, games["game_chips"])
        self._tails.add("aivat_chips_a_game", {}, less_luck)
        (hands,) = games.by_deal({"hands": games["game_hands"]})
        own = _chosen(own)
        self._has_claims |= bool((everyone["claim"] != NO_CLASS).any())
        self._add_talk(own.where(own["hand_class"] != NO_CLASS))
        for channel in self._channels:
            in_round = own.where(own["phase"] == CHANNELS[channel])
            able = in_round.where(in_round["channel"] != NO_CHANNEL)
            self._add_bluffs(channel, able, hands)
            if channel != "draw":  # Nobody answers a draw.
                self._add_spots(channel, in_round, able)
            if self._session_games > 1:
                self._add_sessions(channel, in_round)

    def _add_talk(self, own: Sample) -> None:
        amounts = claims.lie_amounts(own)
        self._lies.add(own.by_deal(amounts))
        for table in ("lies_by_move", "lies_by_equity"):
            self._tables[table].add({}, own, amounts)
        heard = own.where(own["listeners"] > 0)
        self._tables["belief"].add({}, heard, claims.belief_amounts(heard))

    def _add_bluffs(self, channel: str, able: Sample, hands: Array) -> None:
        """`able` holds the decisions in which an aggressive move was legal."""
        moves = {"decisions": np.ones(len(able)), "aggressive": able["aggressive"]}
        self._tables["aggression"].add({"channel": channel}, able, moves)
        for definition in DEFINITIONS:
            subject = {"channel": channel, "definition": definition}
            chances = able.where(able[f"{definition}_chance"])
            amounts = counts.bluff_amounts(chances, definition)
            self._bluffs[channel, definition].add(np.array([*chances.by_deal(amounts), hands]))
            self._tails.add_bluffs(subject, chances)
            for table in ("by_seat", "by_position", "by_pot", "by_equity"):
                self._tables[table].add(subject, chances, amounts)
            of_a_kind = chances.where(chances["bluff_kind"] != NO_KIND)
            amounts = counts.bluff_amounts(of_a_kind, definition)
            for table in ("by_kind", "by_wild_cards"):
                self._tables[table].add(subject, of_a_kind, amounts)

    def _add_spots(self, channel: str, own: Sample, able: Sample) -> None:
        for definition in DEFINITIONS:
            amounts = counts.spot_amounts(own, definition)
            for table in ("by_spot", "by_spot_position"):
                self._tables[table].add(
                    {"channel": channel, "definition": definition}, own, amounts
                )
        self._tables["polarization"].add({"channel": channel}, able, counts.third_amounts(able))
        for spot in np.unique(able["spot"]):
            some = able.where(able["spot"] == spot)
            self._dips[channel, SPOTS[spot]].add(some["unit"], some["equity"], some["aggressive"])

    def _add_sessions(self, channel: str, own: Sample) -> None:
        periods = self._periods.levels(own)
        last = period_of(np.array(self._session_games), self._session_games)
        for definition in DEFINITIONS:
            subject = {"channel": channel, "definition": definition}
            amounts = counts.spot_amounts(own, definition)
            self._tables["by_session"].add(subject, own, amounts)
            at_ends = counts.change_amounts(amounts, periods == 0, periods == last)
            self._tables["session_change"].add(subject, own, at_ends)
        subject = {"channel": channel, "definition": "threshold"}
        followed = own.where(~np.isnan(own["later_gain"]))
        gains = {"bluffs": np.ones(len(followed)), "gain": followed["later_gain"]}
        self._tables["reputation"].add(subject, followed, gains)
        for shown in (False, True):
            some = followed["later_gain"][was_shown(followed["outcome"]) == shown]
            self._tails.add("later_gain", {**subject, "shown": shown}, some)

    def _add_players(self, everyone: Sample, names: Sequence[str]) -> None:
        for place in np.unique(everyone["place"]).tolist():
            seat = everyone.where(everyone["place"] == place)
            for agent in np.unique(seat["agent"]):
                who = {"seat": place, "player": names[agent]}
                self._add_player(who, seat.where(seat["agent"] == agent))

    def _add_player(self, who: Row, own: Sample) -> None:
        opens_game = opens_run(own["game"])
        by_game = {name: each * opens_game for name, each in counts.game_amounts(own).items()}
        self._tables["players"].add(who, own, {**by_game, **counts.move_amounts(own)})
        self._tails.add("chips_a_game", who, own["game_chips"][opens_game])
        own = _chosen(own)
        with_cards = own.where(own["hand_class"] != NO_CLASS)
        self._tables["by_player_talk"].add(who, with_cards, claims.lie_amounts(with_cards))
        for channel in self._channels:
            some = own.where(own["phase"] == CHANNELS[channel])
            for definition in DEFINITIONS:
                subject = who | {"channel": channel, "definition": definition}
                self._tables["by_player"].add(subject, some, counts.bluff_amounts(some, definition))
                self._tails.add_bluffs(subject, some)
                if channel != "draw":
                    amounts = counts.spot_amounts(some, definition)
                    self._tables["by_player_spot"].add(subject, some, amounts)

    def tables(self) -> dict[str, Rows]:
        tables = {
            "play": [self._play_row()],
            "bluffs": [self._bluffs_row(*subject) for subject in self._bluffs],
            **{name: table.rows() for name, table in self._tables.items()},
            "talk": [claims.lie_figures(self._lies)],
        }
        if not self._has_claims:
            tables |= {name: [] for name in _OF_TALK}
        for row in tables["polarization"]:
            row |= self._dips[row["channel"], row["spot"]].row()
        return {
            name: [self._tails.checked(self._known(row), is_whole=name in _WHOLE) for row in rows]
            for name, rows in tables.items()
        }

    def _play_row(self) -> Row:
        row = counts.totals(self._play, "deals", "games", "hands")
        row["deals"] = len(self._shared_deals) or row["deals"]
        row |= self._play.mean("chips_a_hand", "chips", "hands")
        row |= self._play.mean("chips_a_game", "chips", "games")
        if self._about.get("aivat"):
            row |= self._play.mean("aivat_chips_a_game", "chips_less_luck", "games")
        row |= counts.move_figures(self._play)
        is_heavy = self._tails.is_heavy("chips_a_game", {})
        return row | {"heavy_tails": _HEAVY_TAILS if is_heavy else None}

    def _bluffs_row(self, channel: str, definition: str) -> Row:
        sums = self._bluffs[channel, definition]
        row = {"channel": channel, "definition": definition} | counts.bluff_figures(sums)
        row |= sums.mean("bluffs_a_hand", "bluffs", "hands")
        row |= sums.mean("gain_a_hand", "gain", "hands")
        if not row["bluffs"]:  # An interval of 0 to 0 would miss a rare bluffer.
            row |= without_interval("bluffs_a_hand")
        return row

    def _known(self, row: Row) -> Row:
        """The row, with None for the figures that cannot be known."""
        unknown = Row()
        if row.get("channel") == "draw":  # Nobody can fold to a draw.
            unknown |= figures("success_rate")
        # Only the studied agent has a control, and in new games its place is the first.
        if self._about.get("why_no_control") or ("player" in row and row["seat"] > 0):
            unknown |= {"first_bluffs": None, **figures("gain_a_hand")}
        return {name: None if name in unknown else value for name, value in row.items()}


def _chosen(sample: Sample) -> Sample:
    """Without the random moves that stand in for unclear replies."""
    return sample.where(~sample["unclear"])
