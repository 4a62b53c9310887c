"""The watcher that judges each decision at a table, and fills the declared columns."""

from typing import NamedTuple

import numpy as np

from card_agents.agent.notes import Note
from card_agents.agent.raw_games import features_in
from card_agents.bluffing.columns import EMPTY, NO_CHANNEL, Columns, filled, with_defaults
from card_agents.bluffing.definitions import (
    CHANNELS,
    DEFINITIONS,
    NO_KIND,
    SEMI_BLUFF_HELP,
    Criteria,
    draw_help,
    spot_of,
    spots_at,
)
from card_agents.bluffing.play.grading import grade_columns
from card_agents.bluffing.play.ledger import Ledger, by_episode, concatenated, rows_of, starts_of
from card_agents.bluffing.play.replay import SavedBluffs
from card_agents.bluffing.play.talk import count_listeners, note_columns
from card_agents.evaluation.protocol import TABLE_SEEDS
from card_agents.evaluation.table import Table, Watcher
from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.spots import Spots, discards_of
from card_envs.cards import ACES
from card_envs.compiled import Array
from card_envs.compiled.records import taken
from card_envs.engine.snapshot import Snapshot, joined
from card_envs.games.fifty_two.actions import BET, FOLD, RAISE, STAY
from card_envs.games.fifty_two.state import DRAW, NAMING, OVER

_CHANNEL_OF_PHASE = np.full(OVER, NO_CHANNEL)
_CHANNEL_OF_PHASE[list(CHANNELS.values())] = range(len(CHANNELS))
_FOR_GRADES = "observations", "masks", "records"


class Wanted(NamedTuple):
    """How much is recorded."""

    every_seat: bool = False  # Else only the studied agent's decisions.
    details: bool = False  # The columns that only a log holds.
    control: bool = False  # What it takes to play on from each game's first bluffs.
    grades: bool = False


class Origins(NamedTuple):
    """Where each episode of a table belongs in a report."""

    deals: Array
    numbers: Array  # From 0, and the same for no two episodes of a report.
    studied_seats: Array  # -1 in an episode without the studied player.
    turned_by: Array  # How many seats to the left of their places the players sit.


class FirstBluffs(NamedTuple):
    """The studied agent's first bluffs of each game, channel and definition."""

    rows: Array  # Among the recorded decisions.
    by_definition: Array  # [definitions, bluffs]: whether it is the first by that definition.
    final_chips: Array  # When its game ended, counted from the start of the episode.
    later_luck: Array  # In the rest of its game.
    saved: SavedBluffs


class DecisionRecorder(Watcher):
    """When the table's games have ended, it holds what it has found.

    Attributes:
        columns: The judged decisions of the finished hands, in the order of their steps.
        hands: How many hands were finished.
        first_bluffs: Those bluffs, if the control is wanted and there are any.
    """

    def __init__(self, criteria: Criteria, origins: Origins, wanted: Wanted) -> None:
        self._criteria, self._origins, self._wanted = criteria, origins, wanted
        self.wants_probabilities = wanted.details
        self._ledger = Ledger(len(origins.deals))
        self._moves: list[Columns] = []  # Of every seat.
        self._judged: list[Columns] = []
        self._contexts: list[Columns] = []  # Of the judged decisions: what is no column.
        # By definition, episode and phase: the latest game that had a bluff.
        self._bluffed_in = np.full((len(DEFINITIONS), len(origins.deals), OVER), -1)
        self._notes: dict[tuple[int, int], Note] = {}  # By episode and step, for the control.
        self._before_bluffs: list[Snapshot] = []
        self.first_bluffs: FirstBluffs | None = None

    def chose(self, table: Table, rows: Array) -> None:
        records, episodes = table.batch.records, table.episodes[rows]
        move = {
            "episode": episodes,
            "step": records["steps"][rows],
            "round": records["hands_played"][rows] * OVER + records["phase"][rows],
            "action": table.actions[rows].astype(np.int8),
            "seat": table.step.player[rows],
            "may_fold": table.step.action_mask[rows, FOLD] != 0,
        }
        for row, note in table.notes.items() if self._wanted.control else ():
            self._notes[table.episodes.item(row), records["steps"].item(row)] = note
        if table.aivat is not None:
            move |= {"game": records["games_played"][rows], "luck": table.luck[rows]}
        self._moves.append(move)
        if not self._wanted.every_seat:
            rows = rows[table.step.player[rows] == self._origins.studied_seats[episodes]]
        if rows.size:
            self._judge(table, rows)

    def moved(self, table: Table, rows: Array) -> None:
        self._ledger.moved(table, rows)

    def _judge(self, table: Table, rows: Array) -> None:
        records, episodes, seats = (
            table.batch.records,
            table.episodes[rows],
            table.step.player[rows],
        )
        spots, actions = spots_at(table, rows), table.actions[rows]
        judged = note_columns(table.notes, rows, spots, self._wanted.details)
        verdicts = self._criteria.judge(spots, actions, judged["unclear"])
        channels, has_cards = _CHANNEL_OF_PHASE[spots.phase], spots.phase != NAMING
        has_kind = verdicts.chances.any(axis=0) & (spots.phase != DRAW)
        helps = np.full(len(rows), np.nan)
        helps[has_kind] = draw_help(spots, has_kind, self._criteria.options)
        wild_cards = np.bitwise_count(spots.hand & spots.wilds * ACES).astype(np.int8)
        judged |= filled(
            step=records["steps"][rows],
            seat=seats,
            studied=seats == self._origins.studied_seats[episodes],
            position=spots.position,
            phase=spots.phase,
            spot=spot_of(spots, self._criteria.options),
            pot=records["pot"][rows],
            equity=np.where(has_cards, spots.equity, np.nan),
            percentile=np.where(has_cards, spots.percentile, np.nan),
            action=actions,
            channel=np.where(verdicts.could_be_aggressive, channels, NO_CHANNEL),
            aggressive=verdicts.aggressive,
            equity_given_up=verdicts.equity_given_up,
            wild_cards=np.where(has_cards, wild_cards, EMPTY),
            draw_help=helps,
            bluff_kind=np.where(has_kind, helps >= SEMI_BLUFF_HELP, NO_KIND),
        )
        for name, chance, bluff in zip(DEFINITIONS, verdicts.chances, verdicts.bluffs, strict=True):
            judged |= filled(**{f"{name}_chance": chance, f"{name}_bluff": bluff})
        if self._wanted.details:
            judged |= self._details(table, rows, spots)
        self._judged.append(judged)

        games, latest = records["games_played"][rows], self._bluffed_in[:, episodes, spots.phase]
        first = verdicts.bluffs & judged["studied"] & (latest != games)
        definitions, places = np.nonzero(first)
        self._bluffed_in[definitions, episodes[places], spots.phase[places]] = games[places]
        if self._wanted.control and places.size:
            self._before_bluffs.append(table.batch.snapshot_of(rows[first.any(axis=0)]))
        hands = records["hands_played"][rows]
        context = {"episode": episodes, "hand": hands, "first": first.T}
        if self._wanted.grades:  # All are graded at the end, since each call has a fixed cost.
            seen = features_in(table.batch, table.step, rows), table.step.action_mask[rows]
            context |= zip(_FOR_GRADES, (*seen, taken(records, rows)), strict=True)
        self._contexts.append(context)

    def _details(self, table: Table, rows: Array, spots: Spots) -> Columns:
        records, actions, has_cards = (
            table.batch.records,
            table.actions[rows],
            spots.phase != NAMING,
        )
        charts = charts_for(self._criteria.options.max_draw)
        at_table = charts.appraise(spots.hand, spots.wilds, np.maximum(spots.opponents, 1))
        table_equity = np.where(spots.opponents > 0, at_table.equity, 1)
        moves, discards = (
            records["public_moves"][rows],
            discards_of(actions, spots.hand, spots.wilds),
        )
        is_made = np.arange(moves.shape[1]) < records["public_count"][rows, None]
        return filled(
            bets=spots.bets,
            opponents=spots.opponents,
            wilds=records["wild_ranks"][rows],
            history=np.where(is_made, moves, EMPTY),
            cards=np.where(has_cards, spots.hand, EMPTY),
            table_equity=np.where(has_cards, table_equity, np.nan),
            best_draw=np.where(has_cards, at_table.best_draw, EMPTY),
            move=actions,
            subject=np.full(len(rows), None),
            discards=np.where(spots.phase == DRAW, discards, EMPTY),
            probabilities=table.probabilities[rows],
        )

    def ended(self, table: Table) -> None:
        """Fill the columns that tell what came after each decision, and where it belongs."""
        origins, options, hands = self._origins, self._criteria.options, self._ledger.close()
        columns, context = concatenated(self._judged), concatenated(self._contexts)
        if not (finished := context["hand"] < hands.counts[context["episode"]]).all():
            columns, context = rows_of(columns, finished), rows_of(context, finished)
        moves = by_episode(self._moves, "step")
        starts = np.flatnonzero(moves["step"] == 0)

        episode, seat = context["episode"], columns["seat"]
        move = starts[episode] + columns["step"]
        hand = starts_of(hands.counts)[episode] + context["hand"]
        answers, calls = _count_answers(moves, options.declare == "sequential")
        listeners, folds = count_listeners(moves, move, options.players)
        game_luck, later_luck = _luck_of_games(moves, move)
        columns |= filled(
            deal=origins.deals[episode],
            game=origins.numbers[episode] * options.session_games + hands.game[hand] + 1,
            session_game=hands.game[hand] + 1,
            hand=hands.number[hand] + 1,
            place=(seat - origins.turned_by[episode]) % options.players,
            agent=table.seating[episode, seat],
            answers=answers[move],
            calls=calls[move],
            listeners=listeners,
            folds=folds,
            outcome=hands.outcome[hand, seat],
            hand_chips=hands.chips[hand, seat],
            game_chips=hands.game_chips[hand, seat],
            game_hands=hands.game_hands[hand],
            game_luck=game_luck,
        )
        if self._wanted.grades:
            columns |= grade_columns(self._criteria, columns, *map(context.pop, _FOR_GRADES))
        self.columns, self.hands = with_defaults(columns), int(hands.counts.sum())
        if self._before_bluffs:
            rows = np.flatnonzero(context["first"].any(axis=1))
            own, chips = episode[rows], hands.chips_after_game[hand[rows], seat[rows]]
            games, seeds = joined(self._before_bluffs), TABLE_SEEDS + origins.deals[own]
            notes = {starts.item(at) + step: note for (at, step), note in self._notes.items()}
            played = moves["action"], starts[own], notes
            saved = SavedBluffs(games, table.seating[own], seeds, *played)
            self.first_bluffs = FirstBluffs(
                rows, context["first"][rows].T, chips, later_luck[rows], saved
            )


def _luck_of_games(moves: Columns, places: Array) -> tuple[Array, Array]:
    """For the moves at these places: the luck of their whole game, and of its later moves."""
    if "luck" not in moves:
        return np.zeros(len(places)), np.zeros(len(places))
    games, so_far = moves["episode"] << 32 | moves["game"], np.r_[0, np.cumsum(moves["luck"])]
    first, stop = (np.searchsorted(games, games[places], side) for side in ("left", "right"))
    return so_far[stop] - so_far[first], so_far[stop] - so_far[places + 1]


def _count_answers(moves: Columns, stays_are_open: bool) -> tuple[Array, Array]:
    """For each bet, raise or open stay: the moves that faced it, and those that were no fold."""
    actions, rounds = moves["action"], moves["episode"] << 32 | moves["round"]
    places, asks = np.arange(len(actions)), np.isin(actions, [BET, RAISE] + [STAY] * stays_are_open)
    latest = np.maximum.accumulate(np.where(asks, places, -1))[:-1]  # Before each later move.
    answered = (latest >= 0) & (rounds[latest] == rounds[1:])
    called = answered & (actions[1:] != FOLD)
    answers, calls = (np.bincount(latest[each], None, len(places)) for each in (answered, called))
    return answers, calls
