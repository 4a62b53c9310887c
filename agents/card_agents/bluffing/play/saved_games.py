"""The games that `play` and `eval --record` saved, played again with each decision judged."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from card_agents.agent.notes import Note
from card_agents.agent.option_checks import differences, options_as_text
from card_agents.bluffing.columns import Columns, Decisions
from card_agents.bluffing.definitions import Criteria
from card_agents.bluffing.options import OVER_DEALS, OVER_SESSIONS, OVER_SUBJECTS
from card_agents.bluffing.play.ledger import starts_of
from card_agents.bluffing.play.new_games import in_order
from card_agents.bluffing.play.recorder import DecisionRecorder, Origins, Wanted
from card_agents.bluffing.play.replay import Script, ScriptedTable
from card_agents.evaluation.table import restored
from card_agents.records import Record, read_records
from card_agents.records.format import PERSON, listed, require_player
from card_agents.records.replay import Replay
from card_envs.compiled import Array
from card_envs.engine.snapshot import Snapshot, joined, with_features
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options

_PARQUET_MARK = b"PAR1"
_MOVES_A_PART = 2**18
_OVER_ONE_SESSION = "the games of one session, so they are of that session alone"
_OVER_EQUAL_SESSIONS = "sessions that all had the same cards, so they are of those cards alone"


def holds_saved_games(path: Path) -> bool:
    """Anything else is taken for a log."""
    if not path.is_file() or path.suffix.lower() == ".parquet":
        return False
    with path.open("rb") as file:
        return file.read(len(_PARQUET_MARK)) != _PARQUET_MARK


class _Game(NamedTuple):
    """One episode that has a whole hand."""

    start: Snapshot
    actions: list[int]
    names: list[str]
    seat: int  # The studied player's, or -1.
    notes: dict[int, Note]  # By the move's place.
    subjects: list[str | None]  # Of each seat.
    deal: int


class GamesToJudge:
    """A file's games of Fifty-Two, which must have the same rules."""

    def __init__(self, path: Path, player: str | None) -> None:
        self._path, saved = path, read_records(path)
        self.fault = saved.fault_in(path)
        lines = zip(saved.lines, saved.games, strict=True)
        self._records = [(line, record) for line, record in lines if record.game == "fifty_two"]
        if not self._records:
            others = ", ".join(sorted({record.game for record in saved.games}))
            only = f", only {others}" * bool(others)
            raise InputError(self.fault or f"{path} holds no saved game of Fifty-Two{only}")
        self.options = self._common_options()
        self._left_out = Counter({"of other games": len(saved.games) - len(self._records)})
        self._unfinished = self._without_player = self._episodes = self._clusters = 0
        self._last_replay: Replay | None = None

        require_player(path, (record for _, record in self._records), player)
        self._wanted = player
        tables = [self._names(record) for _, record in self._records]
        self.names = list(dict.fromkeys(name for table in tables for name in table))
        self.player = player or (PERSON if PERSON in self.names else self.names[0])
        own_tables = [table for table in tables if self.player in table]
        self.table = list(own_tables[0])  # The name in each place.
        self._home = self.table.index(self.player)
        for table in own_tables:
            table.remove(self.player)
        self.opponents = list(dict.fromkeys(name for table in own_tables for name in table))
        self._deals = self._as_deals()
        self.intervals_over = self._settle_units()

    @property
    def notes(self) -> list[str]:
        """What a reader must know, once `decisions` has been read."""
        notes = [f"Saved games left out, {why}: {n:,}." for why, n in self._left_out.items() if n]
        if self._unfinished:
            notes.append(
                f"Saved games that are unfinished: {self._unfinished:,}. Each counts up to its "
                "last whole hand, with the pot then shared out equally."
            )
        if self._without_player:
            notes.append(
                f"Saved games without {self.player}: {self._without_player:,}. They count only in "
                "the tables of every seat."
            )
        own = [record for _, record in self._records if self.player in self._names(record)]
        for what, key in (("could ask for hints", "hints"), ("was shown the seed", "seed_shown")):
            if games := sum(bool(getattr(record, key)) for record in own):
                notes.append(f"Saved games in which the person {what}: {games:,}.")
        return notes

    def decisions(
        self, criteria: Criteria, details: bool = False, grades: bool = False
    ) -> Iterator[Decisions]:
        """Each holds whole clusters. `details` adds the columns that only a log holds."""
        wanted, groups = Wanted(every_seat=True, details=details, grades=grades), self._groups()
        games, numbers, moves = list[_Game](), list[int](), 0
        for number, group in enumerate(groups, start=1):
            for line, record, turn, deal in group:
                if game := self._replay(line, record, turn, deal):
                    games.append(game)
                    numbers.append(number)
                    moves += len(game.actions)
            if games and (moves >= _MOVES_A_PART or number == len(groups)):
                yield from self._judge(games, np.array(numbers), criteria, wanted)
                games, numbers, moves = [], [], 0

    def _groups(self) -> list[list[tuple[int, Record, int, int]]]:
        """The games of each deal or subject, with their places in their deals, and the deals."""
        groups = defaultdict(list)
        for deal, games in enumerate(self._deals, start=1):
            for turn, (line, record) in enumerate(games):
                key = record.subject if self.intervals_over == OVER_SUBJECTS else deal
                groups[key].append((line, record, turn, deal))
        return list(groups.values())

    def require_one_table(self) -> None:
        """Refuse the file unless every game has the same player in each place."""
        for deal in self._deals:
            for turn, (line, record) in enumerate(deal):
                names = self._names(record)
                turned_by = (self._seat_among(names, turn) - self._home) % len(names)
                if names[turned_by:] + names[:turned_by] != self.table:
                    raise InputError(
                        f"{self._path}, line {line}: this game is between {listed(names)}, and "
                        f"another between {listed(self.table)}. All games need the same players "
                        "in the same order round the table, so give each table a file of its own"
                    )

    def _as_deals(self) -> list[list[tuple[int, Record]]]:
        """Games that start alike are one deal."""
        deals: dict[str, list[tuple[int, Record]]] = {}
        for line, record in self._records:
            deals.setdefault(record._start, []).append((line, record))
        return list(deals.values())

    def _settle_units(self) -> str:
        """What the player's intervals are over. The games of one session or person are alike."""
        subjects = {each.subject for _, each in self._records if self.player in self._names(each)}
        if self.player == PERSON and len(subjects) > 1:
            return OVER_SUBJECTS
        if self.options.session_games == 1:
            return OVER_DEALS
        own = [sum(self.player in self._names(each) for _, each in deal) for deal in self._deals]
        if sum(own) == 1:
            return _OVER_ONE_SESSION
        return _OVER_EQUAL_SESSIONS if np.count_nonzero(own) == 1 else OVER_SESSIONS

    def _common_options(self) -> Options:
        """What the players were shown changes no rule."""
        settled = [
            (line, replace(Options(**record.options), observation="features"))
            for line, record in self._records
        ]
        first_line, first = settled[0]
        for line, options in settled:
            if options != first:
                changed = differences(first, options)
                this, that = (options_as_text(each, changed) for each in (options, first))
                raise InputError(
                    f"{self._path}, line {line}: this game has {this}, and that of line "
                    f"{first_line} has {that}. A report is on one set of options, so give each a "
                    "file of its own"
                )
        return first

    def _names(self, record: Record) -> list[str]:
        return record._names(self._wanted)

    def _seat_among(self, names: list[str], turn: int) -> int:
        """`turn` counts the games of one deal. An evaluation moves its agent a seat for each."""
        if names[seat := turn % len(names)] == self.player:
            return seat
        return names.index(self.player) if self.player in names else -1

    def _replay(self, line: int, record: Record, turn: int, deal: int) -> _Game | None:
        try:
            replay = self._last_replay = Replay(record, after=self._last_replay)
            start = with_features(replay.batch.snapshot())
            actions = [move.action for move in replay.turns()]
        except InputError as error:
            raise InputError(f"{self._path}, line {line}: {error}") from error
        if not replay.batch.records["hands_played"][0]:
            self._left_out["with no whole hand"] += 1
            return None
        seat = self._seat_among(names := self._names(record), turn)
        self._unfinished += not replay.batch.finished[0]
        self._without_player += seat < 0
        notes = {at: record._note_at(at) for at, note in enumerate(record.notes or ()) if note}
        subjects = [record.subject if name == PERSON else None for name in record._names()]
        return _Game(start, actions, names, seat, notes, subjects, deal)

    def _judge(
        self, games: list[_Game], groups: Array, criteria: Criteria, wanted: Wanted
    ) -> Iterator[Decisions]:
        numbers = {name: number for number, name in enumerate(self.names)}
        seating = np.array([[numbers[name] for name in game.names] for game in games])
        seats = np.array([game.seat for game in games])
        lengths = np.array([len(game.actions) for game in games])
        starts, actions = starts_of(lengths), np.concatenate([game.actions for game in games])
        notes = {
            start + at: note
            for start, game in zip(starts.tolist(), games, strict=True)
            for at, note in game.notes.items()
        }
        deals, first = np.array([game.deal for game in games]), self._episodes
        self._episodes += len(games)
        turned_by = np.where(seats < 0, 0, seats - self._home)
        origins = Origins(deals, first + np.arange(len(games)), seats, turned_by)
        recorder = DecisionRecorder(criteria, origins, wanted)
        batch = restored(joined([game.start for game in games]))
        ScriptedTable(batch, [], seating, Script(actions, starts, lengths, notes)).play_out(
            recorder
        )
        columns = recorder.columns
        episodes = (columns["game"] - 1) // self.options.session_games - first
        columns["cluster"] = self._clusters_of(columns, groups[episodes], episodes, seats)
        subjects = np.array([game.subjects for game in games], object)
        columns["subject"] = subjects[episodes, columns["seat"]]
        return (Decisions(part, self.names) for part, _ in in_order([columns]))

    def _clusters_of(self, columns: Columns, groups: Array, episodes: Array, seats: Array) -> Array:
        """A number for each decision's unit. Where the player has but one deal, it is split up."""
        parts = np.zeros_like(groups)
        if self.intervals_over == _OVER_ONE_SESSION:
            parts = columns["session_game"]
        elif self.intervals_over == _OVER_EQUAL_SESSIONS:
            parts = episodes + 1
        units = groups << 32 | parts * (seats[episodes] >= 0)
        numbers: Array = self._clusters + 1 + np.unique(units, return_inverse=True)[1]
        self._clusters = int(numbers.max())
        return numbers
