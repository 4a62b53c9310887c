"""The figures about one agent's bluffs, added up from the log's columns a part at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from card_agents.bluffing.definitions import DEFINITIONS
from card_agents.stats import Rows, Sums
from card_agents.tails import FirstReturns, describe_heavy_tails
from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    import pyarrow as pa
    import pyarrow.compute as pc

SPLITS = ("seat", "position", "pot", "equity")
COLUMNS = (
    *("deal", "game", "studied", "channel", "aggressive", "outcome", *SPLITS),
    *("hand_chips", "game_chips", "game_hands"),
    *(f"{name}_{part}" for name in DEFINITIONS for part in ("chance", "bluff", "gain")),
)
_AMOUNTS = ("chances", "bluffs", "successes", "chips", "games", "gain")
_EQUITY_STEPS = 20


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


def _by_deal(
    levels: Array, deals: Array, size: int, amounts: Sequence[Array]
) -> Iterator[tuple[int, Array]]:
    """Each level that occurs, with its amounts summed for each of `size` deals."""
    found, levels = np.unique(levels, return_inverse=True)
    sums = np.array([np.bincount(levels * size + deals, a, len(found) * size) for a in amounts])
    for place, level in enumerate(found.tolist()):
        yield level, sums[:, place * size : (place + 1) * size]


class Tally:
    def __init__(self, channels: Sequence[str]) -> None:
        self._channels = channels
        self._first_games = FirstReturns()
        self._play = Sums(("deals", "games", "hands", "chips"))
        self._totals = {(d, c): Sums((*_AMOUNTS, "hands")) for c in channels for d in DEFINITIONS}
        self._splits: dict[tuple[str, str, str, int], Sums] = defaultdict(lambda: Sums(_AMOUNTS))
        self._aggression: dict[tuple[str, int], Sums] = defaultdict(lambda: Sums(_AMOUNTS[:2]))

    def add(self, decisions: pa.Table) -> None:
        """Count decisions that make up whole deals."""
        own = decisions.select(COLUMNS).filter(decisions["studied"])
        numbers, deals = np.unique(own["deal"].to_numpy(), return_inverse=True)
        size, starts = len(numbers), np.unique(own["game"].to_numpy(), return_index=True)[1]
        games, hands, chips = (
            np.bincount(deals[starts], amount, size)
            for amount in (None, *(own[n].to_numpy()[starts] for n in ("game_hands", "game_chips")))
        )
        self._play.add(np.array([np.ones(size), games, hands, chips]))
        # Game by game: where a deal's seats cancel, what its bluffs gain still does not.
        self._first_games.add(own["game_chips"].to_numpy()[starts, None])
        own = own.append_column("place", pa.array(deals))
        for channel in self._channels:
            self._add_channel(channel, own.filter(pc.equal(own["channel"], channel)), hands)

    def _add_channel(self, channel: str, own: pa.Table, hands: Array) -> None:
        size, deals = len(hands), own["place"].to_numpy()
        levels = {split: _levels(split, own[split].to_numpy()) for split in SPLITS}
        amounts = [np.ones(len(own)), own["aggressive"].to_numpy()]
        for level, sums in _by_deal(levels["equity"], deals, size, amounts):
            self._aggression[channel, level].add(sums)
        uncontested = pc.equal(own["outcome"], "uncontested").to_numpy()
        for name in DEFINITIONS:
            chance, bluff, gain = (
                own[f"{name}_{p}"].to_numpy() for p in ("chance", "bluff", "gain")
            )
            won, chips = bluff & uncontested, bluff * own["hand_chips"].to_numpy()
            amounts = [chance, bluff, won, chips, ~np.isnan(gain), np.nan_to_num(gain)]
            amounts = [amount[chance] for amount in amounts]
            totals = [np.bincount(deals[chance], amount, size) for amount in amounts]
            self._totals[name, channel].add(np.array([*totals, hands]))
            for split in SPLITS:
                for level, sums in _by_deal(levels[split][chance], deals[chance], size, amounts):
                    self._splits[split, channel, name, level].add(sums)

    def tables(self) -> dict[str, Rows]:
        play = self._play
        tables: dict[str, Rows] = {
            "play": [
                {name: int(play.total(name)) for name in ("deals", "games", "hands")}
                | play.mean("chips_a_hand", "chips", "hands")
                | play.mean("chips_a_game", "chips", "games")
                | {
                    "heavy_tails": describe_heavy_tails(
                        "the means in chips", self._first_games.returns
                    )
                }
            ],
            "bluffs": [
                _bluff_figures(channel, name, {}, sums)
                | sums.mean("bluffs_a_hand", "bluffs", "hands")
                | sums.mean("gain_a_hand", "gain", "hands")
                for (name, channel), sums in self._totals.items()
            ],
            **{f"by_{split}": [] for split in SPLITS},
            "aggression": [
                {"channel": channel, **_describe("equity", level)}
                | {"decisions": int(sums.total("chances"))}
                | sums.share("aggression_rate", "bluffs", "chances")
                for (channel, level), sums in sorted(self._aggression.items())
            ],
        }
        for (split, channel, name, level), sums in sorted(self._splits.items()):
            row = _bluff_figures(channel, name, _describe(split, level), sums)
            tables[f"by_{split}"].append(row)
        return tables


def _bluff_figures(channel: str, name: str, level: dict[str, float], sums: Sums) -> dict[str, Any]:
    success = sums.share("success_rate", "successes", "bluffs")
    return {
        "channel": channel,
        "definition": name,
        **level,
        "chances": int(sums.total("chances")),
        "bluffs": int(sums.total("bluffs")),
        **sums.share("attempt_rate", "bluffs", "chances"),
        **(dict.fromkeys(success) if channel == "draw" else success),  # Nobody can fold to a draw.
        **sums.mean("chips_a_bluff", "chips", "bluffs"),
        "first_bluffs": int(sums.total("games")),
        **sums.mean("gain_a_game", "gain", "games"),
    }
