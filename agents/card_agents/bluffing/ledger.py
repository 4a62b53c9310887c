"""How each hand and each game of some episodes ended, for every seat."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from card_agents.bluffing.episodes import Episodes, settled_chips
from card_envs.compiled import Array

OUTCOMES = ("folded", "uncontested", "won showdown", "lost showdown")
FOLDED, UNCONTESTED, WON, LOST = range(len(OUTCOMES))
_ROUNDING = 1e-12  # Of the chips: split pots leave equal payments a few bits apart.

Pieces = dict[str, list[Array]]


def append(pieces: Pieces, columns: dict[str, Array]) -> None:
    for name, column in columns.items():
        pieces[name].append(column)


def joined(pieces: Pieces) -> dict[str, Array]:
    """Each column in one piece. The pieces are let go."""
    return {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}


def starts_of(sizes: Array) -> Array:
    """Where each of some runs begins, if they lie end to end."""
    starts: Array = np.cumsum(sizes) - sizes
    return starts


def was_shown(outcomes: Array) -> Array:
    return np.isin(outcomes, [WON, LOST])


def _showed_cards(records: Array, rows: Array, seats: Array) -> Array:
    """Whether these seats were in a showdown in the hand that has just ended."""
    showdown = records["last_showdown"][rows] == records["hands_played"][rows]
    showed: Array = showdown & (records["shown_grade"][rows, seats] > 0)
    return showed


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
        self._ends: Pieces = defaultdict(list)

    def moved(self, episodes: Episodes, rows: Array) -> None:
        records, seats = episodes.batch.records, np.arange(episodes.batch.num_players)
        rows = rows[records["hands_played"][rows] != self._hands[episodes.numbers[rows]]]
        numbers, games = episodes.numbers[rows], records["games_played"][rows]
        settled = settled_chips(records, rows[:, None], seats)
        ends_game = games != self._games[numbers]
        end = {
            "episode": numbers,
            "hand": self._hands[numbers],
            "game": self._games[numbers],
            "paid": episodes.step.rewards[rows],
            "showed": _showed_cards(records, rows[:, None], seats),
            "settled": settled,
            # The next game's antes are paid at once, but belong to its first hand.
            "chips": np.where(ends_game[:, None], settled, records["chips"][rows[:, None], seats]),
        }
        append(self._ends, end)
        self._hands[numbers] += 1
        self._games[numbers] = games

    def close(self) -> Hands:
        ends = joined(self._ends)
        order = np.empty(len(ends["hand"]), np.int64)
        order[starts_of(self._hands)[ends["episode"]] + ends["hand"]] = np.arange(len(order))
        ends = {name: column[order] for name, column in ends.items()}

        opens_episode = ends["hand"] == 0
        firsts = np.flatnonzero(opens_episode | (ends["game"] != np.roll(ends["game"], 1)))
        sizes = np.diff(firsts, append=len(order))
        after_game = ends["settled"][firsts + sizes - 1]
        return Hands(
            self._hands,
            ends["game"],
            np.arange(len(order)) - firsts.repeat(sizes),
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
