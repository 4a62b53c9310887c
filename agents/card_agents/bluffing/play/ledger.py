"""How each hand and each game of some episodes ended, for every seat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.bluffing.columns import Columns
from card_agents.bluffing.definitions import FOLDED, LOST, UNCONTESTED, WON
from card_agents.evaluation.table import Table
from card_envs.compiled import Array

_ROUNDING = 1e-12  # Of the chips: split pots leave equal payments a few bits apart.


def concatenated(pieces: Sequence[Columns]) -> Columns:
    """Each column in one array. The pieces are emptied meanwhile, to save memory."""
    return {name: np.concatenate([each.pop(name) for each in pieces]) for name in list(pieces[0])}


def starts_of(sizes: Array) -> Array:
    """Where each of some runs begins, if they lie end to end."""
    starts: Array = np.cumsum(sizes) - sizes
    return starts


def rows_of(columns: Columns, rows: Array) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def by_episode(pieces: Sequence[Columns], count: str) -> Columns:
    """The pieces by `episode`, and then by a column that counts from 0 in each episode."""
    columns = concatenated(pieces)
    places = starts_of(np.bincount(columns["episode"]))[columns["episode"]] + columns[count]
    order = np.empty_like(places)
    order[places] = np.arange(len(places))
    return rows_of(columns, order)


def settled_chips(records: Array, rows: Array, seats: Array) -> Array:
    """These seats' chips, were the pot shared out equally. Between games it holds only antes."""
    share = records["pot"][rows] / records["num_players"][rows]
    return np.asarray(records["chips"][rows, seats] + share)


class Hands(NamedTuple):
    """The finished hands, by episode and in the order of play."""

    counts: Array  # For each episode.
    game: Array  # In its session, from 0.
    number: Array  # In its game, from 0.
    game_hands: Array
    # Each of these is [hands, seats].
    outcome: Array
    chips: Array
    game_chips: Array
    chips_after_game: Array  # Since the episode began.


class Ledger:
    """An unfinished game counts as if the rules had ended it after its last whole hand."""

    def __init__(self, episodes: int) -> None:
        self._hands, self._games = np.zeros((2, episodes), np.int64)
        self._ends: list[Columns] = []

    def moved(self, table: Table, rows: Array) -> None:
        records, seats = table.batch.records, np.arange(table.batch.num_players)
        rows = rows[records["hands_played"][rows] != self._hands[table.episodes[rows]]]
        episodes, games = table.episodes[rows], records["games_played"][rows]
        settled = settled_chips(records, rows[:, None], seats)
        ends_game = games != self._games[episodes]
        had_showdown = records["last_showdown"][rows] == records["hands_played"][rows]
        end = {
            "episode": episodes,
            "hand": self._hands[episodes],
            "game": self._games[episodes],
            "paid": table.step.rewards[rows],
            "showed": had_showdown[:, None] & (records["shown_grade"][rows[:, None], seats] > 0),
            "settled": settled,
            # The next game's antes are paid at once, but belong to its first hand.
            "chips": np.where(ends_game[:, None], settled, records["chips"][rows[:, None], seats]),
        }
        self._ends.append(end)
        self._hands[episodes] += 1
        self._games[episodes] = games

    def close(self) -> Hands:
        ends = by_episode(self._ends, "hand")
        opens_episode = ends["hand"] == 0
        firsts = np.flatnonzero(opens_episode | (ends["game"] != np.roll(ends["game"], 1)))
        sizes = np.diff(firsts, append=len(opens_episode))
        after_game = ends["settled"][firsts + sizes - 1]
        return Hands(
            self._hands,
            ends["game"],
            np.arange(len(opens_episode)) - firsts.repeat(sizes),
            sizes.repeat(sizes),
            _outcomes(ends["paid"], ends["showed"], ends["chips"]),
            _changes(ends["chips"], opens_episode),
            _changes(after_game, opens_episode[firsts]).repeat(sizes, axis=0),
            after_game.repeat(sizes, axis=0),
        )


def _changes(totals: Array, opens_episode: Array) -> Array:
    changes: Array = totals - np.where(opens_episode[:, None], 0, np.roll(totals, 1, axis=0))
    return changes


def _outcomes(paid: Array, showed: Array, chips: Array) -> Array:
    """Told by what a hand's last move paid, since the record already holds the next hand."""
    dust = _ROUNDING * (1 + np.abs(chips).max(axis=1, keepdims=True))
    lost = paid < np.where(showed, paid, -np.inf).max(axis=1, keepdims=True) - dust
    alone = ~showed.any(axis=1, keepdims=True) & (paid > paid.min(axis=1, keepdims=True) + dust)
    outcomes = np.select([showed & lost, showed, alone], [LOST, WON, UNCONTESTED], FOLDED)
    return outcomes.astype(np.int8)
