"""Judged decisions of whole deals, as play, saved games and logs all give them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.bluffing.ledger import Pieces, append
from card_envs.compiled import Array

Columns = dict[str, Array]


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


def in_order(batches: list[Columns], agents: Sequence[str]) -> Decisions:
    """The decisions of these batches, which are let go, by game."""
    pieces: Pieces = defaultdict(list)
    while batches:
        append(pieces, batches.pop())
    order = np.argsort(np.concatenate(pieces["game"]), kind="stable")
    return Decisions({name: np.concatenate(pieces.pop(name))[order] for name in [*pieces]}, agents)
