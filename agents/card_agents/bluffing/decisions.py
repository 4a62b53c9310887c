"""Judged decisions of whole deals, as play, saved games and logs all give them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array

Columns = dict[str, Array]
_DECISIONS_AT_ONCE = 2**15  # Spelling them out for the log takes several times their memory.


class Decisions(NamedTuple):
    """The log's columns in the order of play, with numbers in place of its words."""

    columns: Columns
    agents: Sequence[str]  # What the numbers in the column `agent` stand for.


class Origins(NamedTuple):
    """Where the episodes of one batch belong."""

    deals: Array
    numbers: Array  # From 0, and the same for no two episodes of a report.
    seating: Array  # [episodes, seats]
    turned_by: Array  # How many seats to the left of their places the players sit.


def placed(columns: Columns, origins: Origins, session_games: int) -> Columns:
    """What a `DecisionRecorder` gave, with the columns that say whose and when."""
    episode, seat = columns["episode"], columns["seat"]
    return columns | {
        "deal": origins.deals[episode],
        "game": origins.numbers[episode] * session_games + columns["session_game"],
        "agent": origins.seating[episode, seat].astype(np.int32),
        "place": ((seat - origins.turned_by[episode]) % origins.seating.shape[1]).astype(np.int8),
    }


def in_order(batches: Sequence[Columns], agents: Sequence[str]) -> Iterator[tuple[Decisions, bool]]:
    """The decisions of these batches by game, some deals at a time. A flag marks the last."""
    deals = np.sort(np.concatenate([batch["deal"] for batch in batches]))
    edges = [*np.unique(deals[::_DECISIONS_AT_ONCE]), deals[-1] + 1]
    for start, stop in itertools.pairwise(edges):
        rows = [np.flatnonzero((start <= b["deal"]) & (b["deal"] < stop)) for b in batches]
        order = np.argsort(_gathered(batches, rows, "game"), kind="stable")
        columns = {name: _gathered(batches, rows, name)[order] for name in batches[0]}
        yield Decisions(columns, agents), bool(stop == edges[-1])


def _gathered(batches: Sequence[Columns], rows: Sequence[Array], name: str) -> Array:
    return np.concatenate([batch[name][own] for batch, own in zip(batches, rows, strict=True)])
