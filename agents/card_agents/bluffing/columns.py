"""Judged decisions as an Arrow table with the log's columns, and back."""

from collections.abc import Sequence

import numpy as np

from card_agents.bluffing.decisions import Columns, Decisions
from card_agents.bluffing.definitions import CHANNELS, DEFINITIONS, NO_SPOT, SPOTS
from card_agents.bluffing.ledger import OUTCOMES
from card_agents.games.fifty_two.spots import MOVE_OF, discards_of
from card_envs.cards import NAMES, RANKS
from card_envs.compiled import Array
from card_envs.errors import needs_extra
from card_envs.games.fifty_two.actions import WILD
from card_envs.games.fifty_two.options import MOST_PLAYERS
from card_envs.games.fifty_two.state import DRAW, NAMING, PHASES, PUBLIC_MOVES

with needs_extra("analysis"):
    import pyarrow as pa
    import pyarrow.compute as pc

_ANNOUNCEMENTS = [f"{seat}:{move}" for seat in range(MOST_PLAYERS) for move in PUBLIC_MOVES]
_MOVE_NAMES = [PUBLIC_MOVES[move] for move in MOVE_OF[:WILD]] + [f"wild {rank}" for rank in RANKS]
_CHANNEL_NAMES = [{p: name for name, p in CHANNELS.items()}.get(p) for p in range(len(PHASES))]
_JUDGMENTS = [f"{name}_{part}" for name in DEFINITIONS for part in ("chance", "bluff", "gain")]
# What a report is made from.
_COUNTED_IN_VERSION_1 = (
    *("deal", "game", "seat", "position", "agent", "studied", "phase", "pot", "equity", "action"),
    *("channel", "aggressive", *_JUDGMENTS, "outcome", "hand_chips", "game_chips", "game_hands"),
)
_COUNTED = (
    *_COUNTED_IN_VERSION_1,
    *("session_game", "place", "spot", "percentile", "answers", "calls", "later_gain"),
)
_WORDS = {"phase": PHASES, "spot": SPOTS, "outcome": OUTCOMES}


def _named(numbers: Array, names: Sequence[str | None], missing: Array | None = None) -> pa.Array:
    return pa.array(names, pa.string()).take(pa.array(numbers, mask=missing))


def _spelt(numbers: Array, lengths: Array, names: Sequence[str], between: str) -> pa.Array:
    """The names of so many numbers to each row, joined."""
    ends = np.concatenate([[0], np.cumsum(lengths, dtype=np.int32)]).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(ends, _named(numbers, names)), between)


def _spelt_sets(sets: Array, names: Sequence[str], missing: Array) -> pa.Array:
    left, sizes = sets.astype(np.int64), np.bitwise_count(sets)
    lowest = np.empty((len(sets), sizes.max()), np.uint8)
    for place in range(lowest.shape[1]):
        lowest[:, place], left = np.bitwise_count((left & -left) - 1), left & left - 1
    text = _spelt(lowest[np.arange(lowest.shape[1]) < sizes[:, None]], sizes, names, " ")
    return pc.if_else(missing, None, text)


def _hand_and_move(recorded: Columns) -> dict[str, pa.Array]:
    naming, actions = recorded["phase"] == NAMING, recorded["action"]
    discards = discards_of(actions, recorded["cards"], recorded["wilds"])
    moves, counts = recorded["public_moves"], recorded["public_count"]
    probabilities = recorded["probabilities"]
    known = ~np.isnan(probabilities[:, 0])
    ends = np.concatenate([[0], np.cumsum(known * probabilities.shape[1])]).astype(np.int32)
    return {
        "history": _spelt(
            moves[np.arange(moves.shape[1]) < counts[:, None]], counts, _ANNOUNCEMENTS, ", "
        ),
        "wilds": _spelt_sets(recorded["wilds"], list(RANKS), np.zeros_like(naming)),
        "cards": _spelt_sets(recorded["cards"], NAMES, naming),
        "table_equity": pa.array(recorded["table_equity"], mask=naming),
        "best_draw": pa.array(recorded["best_draw"], mask=naming),
        "move": _named(actions, _MOVE_NAMES),
        "discards": _spelt_sets(discards, NAMES, recorded["phase"] != DRAW),
        "action": pa.array(actions),
        "probabilities": pa.ListArray.from_arrays(
            ends, probabilities[known].ravel(), mask=pa.array(~known)
        ),
    }


def as_table(decisions: Decisions) -> pa.Table:
    """Decisions that were recorded with their details. docs/bluffing.md explains each column."""
    recorded, naming = decisions.columns, decisions.columns["phase"] == NAMING

    def plain(*names: str) -> dict[str, pa.Array]:
        return {name: pa.array(recorded[name], from_pandas=True) for name in names}  # NaN is null.

    return pa.table(
        {
            **plain("deal", "game", "hand", "step", "seat", "position", "studied", "pot"),
            "equity": pa.array(recorded["equity"], mask=naming),
            "agent": _named(recorded["agent"], decisions.agents),
            "phase": _named(recorded["phase"], PHASES),
            **plain("opponents", "bets"),
            **_hand_and_move(recorded),
            "channel": _named(recorded["phase"], _CHANNEL_NAMES, ~recorded["could_be_aggressive"]),
            **plain("aggressive", *_JUDGMENTS),
            "outcome": _named(recorded["outcome"], OUTCOMES),
            **plain("hand_chips", "game_chips", "game_hands", "session_game", "place"),
            "spot": _named(recorded["spot"], SPOTS, recorded["spot"] == NO_SPOT),
            "percentile": pa.array(recorded["percentile"], mask=naming),
            **plain("equity_given_up", "answers", "calls", "later_gain"),
            **(plain("game_luck") if "game_luck" in recorded else {}),
        }
    )


def counted_columns(version: int, aivat: bool) -> Sequence[str]:
    counted = _COUNTED if version > 1 else _COUNTED_IN_VERSION_1
    return (*counted, "game_luck") if aivat else counted


def from_table(table: pa.Table, players: int) -> Decisions:
    """The `counted_columns` of one part of a log."""
    agents = pc.unique(table["agent"]).to_pylist()
    words, columns = {**_WORDS, "agent": agents}, Columns()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in words:
            numbers = pc.index_in(column, pa.array(words[name], pa.string()))
            columns[name] = numbers.fill_null(len(words[name])).to_numpy()
        elif name == "channel":
            columns["could_be_aggressive"] = column.is_valid().to_numpy()
        else:
            columns[name] = column.to_numpy()
    if "place" not in columns:  # In version 1, a deal's games go by the studied agent's seat.
        columns["place"] = (columns["seat"] - (columns["game"] - 1)) % players
    return Decisions(columns, agents)
