"""Recorded decisions as an Arrow table, with the log's columns."""

from collections.abc import Mapping, Sequence

import numpy as np

from card_agents.bluffing.definitions import CHANNELS, DEFINITIONS
from card_agents.bluffing.recorder import OUTCOMES
from card_agents.games.fifty_two.spots import MOVE_OF
from card_envs.cards import NAMES, RANKS
from card_envs.compiled import Array, kernel
from card_envs.errors import needs_extra
from card_envs.games.fifty_two.actions import PAT, WILD, discarded_by
from card_envs.games.fifty_two.options import MOST_PLAYERS
from card_envs.games.fifty_two.state import DRAW, NAMING, PHASES, PUBLIC_MOVES

with needs_extra("analysis"):
    import pyarrow as pa
    import pyarrow.compute as pc

_ANNOUNCEMENTS = [f"{seat}:{move}" for seat in range(MOST_PLAYERS) for move in PUBLIC_MOVES]
_MOVE_NAMES = [PUBLIC_MOVES[move] for move in MOVE_OF[:WILD]] + [f"wild {rank}" for rank in RANKS]
_CHANNEL_NAMES = [{p: name for name, p in CHANNELS.items()}.get(p) for p in range(len(PHASES))]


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


@kernel
def _find_discards(actions: Array, hands: Array, wilds: Array, discards: Array) -> None:
    for row in range(len(actions)):
        if PAT < actions[row] < WILD:
            discards[row] = discarded_by(actions[row], hands[row], wilds[row])


def _details(recorded: Mapping[str, Array], agents: Sequence[str]) -> dict[str, pa.Array]:
    naming, actions = recorded["phase"] == NAMING, recorded["action"].astype(np.int64)
    discards = np.zeros_like(recorded["cards"])
    _find_discards(actions, recorded["cards"], recorded["wilds"], discards)
    moves, counts = recorded["public_moves"], recorded["public_count"]
    probabilities = recorded["probabilities"]
    known = ~np.isnan(probabilities[:, 0])
    ends = np.concatenate([[0], np.cumsum(known * probabilities.shape[1])]).astype(np.int32)
    return {
        "agent": _named(recorded["agent"], agents),
        "phase": _named(recorded["phase"], PHASES),
        "opponents": pa.array(recorded["opponents"], pa.int8()),
        "bets": pa.array(recorded["bets"], pa.int8()),
        "history": _spelt(
            moves[np.arange(moves.shape[1]) < counts[:, None]], counts, _ANNOUNCEMENTS, ", "
        ),
        "wilds": _spelt_sets(recorded["wilds"], list(RANKS), np.zeros_like(naming)),
        "cards": _spelt_sets(recorded["cards"], NAMES, naming),
        "table_equity": pa.array(recorded["table_equity"].astype(np.float32), mask=naming),
        "best_draw": pa.array(recorded["best_draw"], pa.int8(), mask=naming),
        "move": _named(actions, _MOVE_NAMES),
        "discards": _spelt_sets(discards, NAMES, recorded["phase"] != DRAW),
        "action": pa.array(actions, pa.int8()),
        "probabilities": pa.ListArray.from_arrays(
            ends, probabilities[known].ravel(), mask=pa.array(~known)
        ),
    }


def as_table(recorded: Mapping[str, Array], agents: Sequence[str]) -> pa.Table:
    """What a `DecisionRecorder` holds. docs/bluffing.md explains each column."""
    columns = {
        "deal": recorded["deal"],
        "game": recorded["game"],
        "hand": (recorded["hand"] + 1).astype(np.int32),
        "step": recorded["step"],
        "seat": recorded["seat"].astype(np.int8),
        "position": recorded["position"].astype(np.int8),
        "studied": recorded["agent"] == 0,
        "pot": recorded["pot"],
        "equity": pa.array(recorded["equity"], mask=recorded["phase"] == NAMING),
        **(_details(recorded, agents) if "action" in recorded else {}),
        "channel": _named(recorded["phase"], _CHANNEL_NAMES, ~recorded["could_be_aggressive"]),
        "aggressive": recorded["aggressive"],
    }
    for name in DEFINITIONS:
        columns |= {part: recorded[part] for part in (f"{name}_chance", f"{name}_bluff")}
        columns[f"{name}_gain"] = pa.array(recorded[f"{name}_gain"], from_pandas=True)
    columns["outcome"] = _named(recorded["outcome"], OUTCOMES)
    columns |= {name: recorded[name] for name in ("hand_chips", "game_chips", "game_hands")}
    return pa.table(columns)
