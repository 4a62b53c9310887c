"""Every seat of a mixed table."""

from collections.abc import Sequence

import numpy as np

from card_agents.bluffing.antes import Antes
from card_agents.bluffing.cells import (
    Cells,
    Key,
    Row,
    Sample,
    bluff_amounts,
    bluff_figures,
    opens_run,
    spot_amounts,
    spot_figures,
)
from card_agents.bluffing.definitions import CHANNELS, DEFINITIONS, SPOTS
from card_agents.stats.intervals import Rows
from card_envs.compiled import Array


class PlayerTally:
    def __init__(
        self, channels: Sequence[str], knows_spots: bool, has_control: bool, antes: Antes
    ) -> None:
        self._has_control, self._antes = has_control, antes
        self._channels, self._knows_spots = channels, knows_spots
        self._names: list[str] = []
        self._play, self._bluffs, self._spots = Cells(), Cells(), Cells()

    def add(self, everyone: Sample, agents: Sequence[str]) -> None:
        self._names = list(dict.fromkeys([*self._names, *agents]))
        numbers = {name: number for number, name in enumerate(self._names)}
        for place in np.unique(everyone["place"]):
            seat = everyone.where(everyone["place"] == place)
            for agent in np.unique(seat["agent"]):
                own = seat.where(seat["agent"] == agent)
                self._add_player(own, (int(place), numbers[agents[agent]]))

    def _add_player(self, own: Sample, who: tuple[int, int]) -> None:
        games = own.where(opens_run(own["game"]))
        amounts = {"hands": games["game_hands"], "chips": games["game_chips"]}
        self._play.add("", "", _levels(who, games), games, amounts | {"games": np.ones(len(games))})
        player = self._who(Key("", "", who))
        self._antes.add("chips_a_game", player, games["game_chips"])
        for channel in self._channels:
            some = own.where(own["phase"] == CHANNELS[channel])
            levels = _levels(who, some)
            for name in DEFINITIONS:
                self._bluffs.add(channel, name, levels, some, bluff_amounts(some, name))
                self._antes.add_bluffs(player | {"channel": channel, "definition": name}, some)
                if self._knows_spots and channel != "draw":
                    by_spot = [*levels, some["spot"]]
                    self._spots.add(channel, name, by_spot, some, spot_amounts(some, name))

    def tables(self) -> dict[str, Rows]:
        players = [
            self._who(key)
            | {name: int(sums.total(name)) for name in ("games", "hands")}
            | sums.mean("chips_a_game", "chips", "games")
            for key, sums in self._play
        ]
        by_player = [
            self._who(key) | key.row | bluff_figures(key.channel, sums, self._is_controlled(key))
            for key, sums in self._bluffs
        ]
        by_spot = [
            self._who(key)
            | key.row
            | {"spot": SPOTS[key.levels[2]]}
            | spot_figures(key.channel, sums, self._is_controlled(key))
            for key, sums in self._spots
        ]
        tables = {"players": players, "by_player": by_player, "by_player_spot": by_spot}
        return {name: _by_seat(rows) for name, rows in tables.items()}

    def _is_controlled(self, key: Key) -> bool:
        """Only the studied agent has a control, and in play its place is the first."""
        return self._has_control and key.levels[0] == 0

    def _who(self, key: Key) -> Row:
        return {"seat": key.levels[0], "player": self._names[key.levels[1]]}


def _levels(who: tuple[int, int], sample: Sample) -> list[Array]:
    return [np.full(len(sample), level) for level in who]


def _by_seat(rows: Rows) -> Rows:
    return sorted(rows, key=lambda row: (row["seat"], row["player"]))
