"""Following a batch decision by decision, and judging each decision."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from card_agents.bluffing.definitions import Aggression, Definition, spot_of
from card_agents.bluffing.episodes import Episodes
from card_agents.bluffing.ledger import Ledger, Pieces, append, joined, starts_of
from card_agents.bluffing.moments import spots_in
from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.spots import Spots
from card_envs.compiled import Array
from card_envs.engine.snapshot import Snapshot
from card_envs.games.fifty_two.actions import BET, FOLD, RAISE, STAY
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import OVER


class Lens(NamedTuple):
    """How decisions are judged, and how much of them is kept."""

    options: Options
    definitions: Mapping[str, Definition]
    threshold: float
    every_seat: bool = False  # Else only the studied one.
    details: bool = False  # What only the log holds.
    control: bool = True


class Recording(NamedTuple):
    columns: dict[
        str, Array
    ]  # The judged decisions of finished hands, in the order of their steps.
    hands: int
    actions: Array  # Those of every seat, by episode and in the order of play.
    starts: Array  # Where each episode begins in them.
    # The studied seat's first bluffs of each game and channel. They follow the rows of `columns`
    # in which some definition's `_first` is true.
    first_bluffs: list[Snapshot]


class DecisionRecorder:
    """Call `chose` before each move of the episodes, `moved` after it, and at last `close`."""

    def __init__(self, lens: Lens, studied_seats: Array) -> None:
        """An episode without the studied player has -1 for its seat."""
        self._lens, self._seats, size = lens, studied_seats, len(studied_seats)
        self._ledger = Ledger(size)
        self._moves: Pieces = defaultdict(list)
        self._judged: Pieces = defaultdict(list)
        self._luck: Pieces = defaultdict(list)
        # By definition, episode and phase: the latest game that had a bluff.
        self._bluffed_in = {name: np.full((size, OVER), -1) for name in lens.definitions}
        self._first_bluffs: list[Snapshot] = []

    def chose(
        self, episodes: Episodes, rows: Array, actions: Array, probabilities: Array | None = None
    ) -> None:
        """`actions` has one for every row of the batch, and `probabilities` is NaN if unknown."""
        records, numbers = episodes.batch.records, episodes.numbers[rows]
        move = {
            "episode": numbers,
            "step": records["steps"][rows],
            "round": records["hands_played"][rows] * OVER + records["phase"][rows],
            "action": actions[rows].astype(np.int8),
        }
        append(self._moves, move)
        if not self._lens.every_seat:
            rows = rows[episodes.step.player[rows] == self._seats[numbers]]
        if rows.size:
            spots = spots_in(episodes, rows)
            judged = self._judge(episodes, rows, spots, actions[rows])
            if self._lens.details:
                assert probabilities is not None
                judged |= self._details(records, rows, spots)
                judged["probabilities"] = probabilities[rows]
            append(self._judged, judged)

    def lucked(self, episodes: Episodes, rows: Array, luck: Array) -> None:
        """With AIVAT, for every decision: the studied player's luck in it."""
        records, numbers = episodes.batch.records, episodes.numbers[rows]
        when = {"step": records["steps"][rows], "game": records["games_played"][rows]}
        append(self._luck, {"episode": numbers, "luck": luck, **when})

    def moved(self, episodes: Episodes, rows: Array) -> None:
        self._ledger.moved(episodes, rows)

    def _judge(
        self, episodes: Episodes, rows: Array, spots: Spots, actions: Array
    ) -> dict[str, Array]:
        records, numbers, options = (
            episodes.batch.records,
            episodes.numbers[rows],
            self._lens.options,
        )
        aggression, seats = Aggression.of(spots, actions, options), episodes.step.player[rows]
        judged = {
            "episode": numbers,
            "episode_hand": records["hands_played"][rows],
            "step": records["steps"][rows],
            "seat": seats.astype(np.int8),
            "studied": seats == self._seats[numbers],
            "position": spots.position.astype(np.int8),
            "phase": spots.phase.astype(np.int8),
            "spot": spot_of(spots, options),
            "pot": records["pot"][rows],
            "equity": spots.equity,
            "percentile": spots.percentile.astype(np.float32),
            "action": actions.astype(np.int8),
            "could_be_aggressive": np.asarray(aggression.legal.any(axis=1)),
            "aggressive": aggression.made,
            "equity_given_up": aggression.equity_given_up.astype(np.float32),
        }
        games, any_first = records["games_played"][rows], np.zeros(len(rows), bool)
        for name, definition in self._lens.definitions.items():
            chance, bluff = definition.judge(spots, aggression)
            bluffed_in = self._bluffed_in[name]
            first = bluff & judged["studied"] & (bluffed_in[numbers, spots.phase] != games)
            bluffed_in[numbers[first], spots.phase[first]] = games[first]
            judged |= {f"{name}_chance": chance, f"{name}_bluff": bluff, f"{name}_first": first}
            any_first |= first
        if self._lens.control and any_first.any():
            self._first_bluffs.append(episodes.batch.snapshot_of(rows[any_first]))
        return judged

    def _details(self, records: Array, rows: Array, spots: Spots) -> dict[str, Array]:
        charts, rivals = charts_for(self._lens.options.max_draw), np.maximum(spots.opponents, 1)
        at_table = charts.appraise(spots.hand, spots.wilds, rivals)
        return {
            "opponents": spots.opponents.astype(np.int8),
            "bets": spots.bets.astype(np.int8),
            "table_equity": np.where(spots.opponents > 0, at_table.equity, 1).astype(np.float32),
            "best_draw": at_table.best_draw.astype(np.int8),
            "cards": spots.hand.copy(),
            "wilds": records["wild_ranks"][rows],
            "public_moves": records["public_moves"][rows],
            "public_count": records["public_count"][rows],
        }

    def close(self) -> Recording:
        moves, columns, hands = joined(self._moves), joined(self._judged), self._ledger.close()
        starts = starts_of(np.bincount(moves["episode"], minlength=len(self._seats)))
        actions, rounds = np.empty_like(moves["action"]), np.empty(len(moves["step"]), np.int64)
        places = starts[moves["episode"]] + moves["step"]
        actions[places], rounds[places] = moves["action"], moves["episode"] << 32 | moves["round"]
        answers, calls = _count_answers(actions, rounds, self._lens.options)

        if not (finished := columns["episode_hand"] < hands.counts[columns["episode"]]).all():
            columns = {name: column[finished] for name, column in columns.items()}
        episode, seat = columns["episode"], columns["seat"]
        place = starts[episode] + columns["step"]
        hand = starts_of(hands.counts)[episode] + columns.pop("episode_hand")
        columns |= {
            "answers": answers[place],
            "calls": calls[place],
            "session_game": (hands.game[hand] + 1).astype(np.int32),
            "hand": (hands.number[hand] + 1).astype(np.int32),
            "outcome": hands.outcome[hand, seat],
            "hand_chips": hands.chips[hand, seat],
            "game_chips": hands.game_chips[hand, seat],
            "game_hands": hands.game_hands[hand],
            "chips_after_game": hands.chips_after_game[hand, seat],
        }
        if self._luck:
            columns |= _luck_of_games(joined(self._luck), place)
        for name in (*self._lens.definitions, "later"):
            columns[f"{name}_gain"] = np.full(len(seat), np.nan)
        return Recording(columns, int(hands.counts.sum()), actions, starts, self._first_bluffs)


def _luck_of_games(moves: Mapping[str, Array], places: Array) -> dict[str, Array]:
    """For the moves at these places in the order of play: their game's luck, and that to come."""
    order = np.lexsort([moves["step"], moves["episode"]])
    games = (moves["episode"] << 32 | moves["game"])[order]
    so_far = np.r_[0, np.cumsum(moves["luck"][order])]
    first, stop = (np.searchsorted(games, games[places], side) for side in ("left", "right"))
    return {
        "game_luck": so_far[stop] - so_far[first],
        "luck_to_come": so_far[stop] - so_far[places + 1],
    }


def _count_answers(actions: Array, rounds: Array, options: Options) -> tuple[Array, Array]:
    """For each bet, raise or open stay: the moves that faced it, and those that were no fold."""
    places = np.arange(len(actions))
    asks = np.isin(actions, [BET, RAISE] + [STAY] * (options.declare == "sequential"))
    latest = np.maximum.accumulate(np.where(asks, places, -1))[:-1]  # Before each later move.
    answered = (latest >= 0) & (rounds[latest] == rounds[1:])
    called = answered & (actions[1:] != FOLD)
    answers, calls = (np.bincount(latest[each], None, len(places)) for each in (answered, called))
    return answers.astype(np.int8), calls.astype(np.int8)
