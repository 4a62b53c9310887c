"""A solver for one solitaire, which works on the engine's records."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from card_agents.search.exact.depth_first import plain_method
from card_agents.search.exact.moves import NARROW, PRUNED, UNPRUNED, SolvingMethod
from card_agents.search.exact.table import table_size
from card_agents.search.exact.workspace import (
    LOST,
    MOVES_A_CALL,
    NO_LAST_STEP,
    PAUSED,
    ROUND,
    UNKNOWN,
    WON,
    Workspace,
    begin,
)
from card_envs.compiled import Array
from card_envs.engine.history import NO_HISTORY
from card_envs.errors import InputError, InputTypeError
from card_envs.games import GAMES, Game
from card_envs.games.shared.macro_moves import LONGEST_MOVE
from card_envs.games.shared.solitaire import PROGRESS, SolitaireOptions
from card_envs.options import Whole

VERDICTS = ("won", "lost", "unknown")
NODES, DEFAULT_NODES = Whole(1, 10**12), 20_000_000
MEMORY, DEFAULT_MEMORY = Whole(8, 2**18), 1024  # In MiB.
_FIRST_ROUND, _GROWTH = 6000, 4
_LONGEST_LINE = LONGEST_MOVE << 13
_SLOTS_CLEARED_A_CALL = 1 << 20


class Line(NamedTuple):
    verdict: str
    actions: Array  # They win, or else lead to the highest score that the search noted.
    nodes: int
    score: float  # That score.
    is_cut: bool  # The search met lines that were too long to follow.


class _Aim(NamedTuple):
    """What the rounds of one search have in common. `Round` says what each means."""

    history: Array = NO_HISTORY
    for_score: bool = False
    endings_only: bool = False
    last_step: int = NO_LAST_STEP


def scoring_progress(game: Game, record: Any) -> Any:
    """A copy of a record. A solitaire's score then counts the cards home under either `reward`."""
    copy = record.copy()
    if issubclass(game.options_class, SolitaireOptions):
        copy["reward"] = PROGRESS
    return copy


def require_solitaire(game: Game) -> None:
    if not game.solitaire:
        solitaires = ", ".join(name for name, each in GAMES.items() if each.solitaire)
        raise InputError(f"{game.name} is not a solitaire; there are solvers for {solitaires}")


class Solver:
    """Searches within `nodes` positions and `memory` MiB. One thread at a time may use it."""

    def __init__(self, game: Game, method: SolvingMethod | None, nodes: int, memory: int) -> None:
        self.game, self.nodes = game, NODES.check("nodes", nodes)
        self.memory = MEMORY.check("memory", memory)
        self._method = method or plain_method(game)
        self._line, self._rounds = np.empty(_LONGEST_LINE, np.int32), np.zeros(1, ROUND)
        self._games, self._notes, self._table = self._room_for(1)
        self._most_in_a_round = self.nodes
        while self._bytes_for(self._most_in_a_round) > self.memory << 20:
            self._most_in_a_round = self._most_in_a_round * 15 // 16

    def solve(
        self,
        record: Any,
        history: Array = NO_HISTORY,
        report: Callable[[int], object] | None = None,
    ) -> Line:
        """Search from a game's record, in growing rounds that each try moves in another order.

        With the game's `no_repeat` history, the line keeps off its positions, and `lost` is no
        longer a proof. `report` is told each round's nodes.
        """
        spent = 0
        for line in self._in_rounds(record, self._levels(record), _Aim(history), self.nodes):
            spent += line.nodes
            if report:
                report(line.nodes)
        return line._replace(nodes=spent)

    def best_line(
        self, record: Any, history: Array = NO_HISTORY, endings_only: bool = False
    ) -> Line:
        """A win within `max_steps`, or else the way to the highest score that it can find.

        After `lost` there is no higher one. `endings_only` is for a score that can fall again.
        """
        record = scoring_progress(self.game, record)
        aim = _Aim(history, True, endings_only, int(record["max_steps"]) or NO_LAST_STEP)
        lines = list(self._in_rounds(record, self._levels(record), aim, self.nodes))
        left = self.nodes - sum(line.nodes for line in lines)
        # The prunings take no heed of how many steps a line needs.
        if lines[-1].verdict == VERDICTS[UNKNOWN] and lines[-1].is_cut and left:
            lines += self._in_rounds(record, [UNPRUNED], aim, left)
        last = lines[-1]
        best = last if last.verdict == VERDICTS[WON] else max(lines, key=lambda line: line.score)
        return best._replace(verdict=last.verdict, nodes=sum(line.nodes for line in lines))

    def _levels(self, record: Any) -> list[int]:
        return [NARROW, PRUNED] if self._method.tactics.can_narrow(record) else [PRUNED]

    def _in_rounds(self, record: Any, levels: list[int], aim: _Aim, left: int) -> Iterator[Line]:
        """Each round's line, until a verdict or until no nodes are `left`."""
        size, seed = _FIRST_ROUND, 0
        while True:
            # The exhaustive search gets all that is left, once a further round would be too small.
            is_last = left < size * _GROWTH or size >= self._most_in_a_round
            limit = min(left // len(levels) if is_last else size, self._most_in_a_round)
            line = self._round(record, levels[0], max(limit, 1), seed, aim)
            left -= line.nodes
            is_lost = line.verdict == VERDICTS[LOST]
            is_unproven = is_lost and levels[0] == NARROW
            yield line._replace(verdict=VERDICTS[UNKNOWN]) if is_unproven else line
            if is_lost or is_last:
                levels = levels[1:]
            else:
                size, seed = size * _GROWTH, seed + 1
            if line.verdict == VERDICTS[WON] or left <= 0 or not levels:
                return

    def _round(self, record: Any, level: int, limit: int, seed: int, aim: _Aim) -> Line:
        space = self._workspace(record, limit, aim.history)
        this = space.rounds[0]
        begin(this, level, seed, limit)
        this["for_score"], this["endings_only"] = aim.for_score, aim.endings_only
        this["last_step"] = aim.last_step
        search, verdict = self._method.kernel_for(self.game, self._method.tactics), PAUSED
        while verdict == PAUSED:
            verdict = search(space, MOVES_A_CALL)
        actions = space.line[: this.length].astype(np.int64)
        return Line(
            VERDICTS[verdict], actions, int(this.nodes), float(this.score), bool(this.is_cut)
        )

    def _workspace(self, record: Any, limit: int, history: Array) -> Workspace:
        if record.dtype != self._games.dtype:
            raise InputTypeError(f"the solver takes a record of {self.game.name}")
        rows, slots = self._rows_for(limit), table_size(limit)
        if rows > len(self._games) or slots > len(self._table):
            self._games, self._notes, self._table = self._room_for(limit)
        games, table = self._games[:rows], self._table[:slots]
        games[0] = record
        for start in range(0, slots, _SLOTS_CLEARED_A_CALL):  # Gigabytes would take seconds.
            table[start : start + _SLOTS_CLEARED_A_CALL] = 0
        return Workspace(games, self._notes, table, history, self._line, self._rounds)

    def _rows_for(self, nodes: int) -> int:
        return min(nodes + 1, self._method.most_rows)

    def _room_for(self, nodes: int) -> tuple[Array, Array, Array]:
        rows = self._rows_for(nodes)
        notes = np.empty((rows, self._method.notes), np.int32)
        return np.empty(rows, self.game.rules.STATE), notes, np.empty(table_size(nodes), np.int64)

    def _bytes_for(self, nodes: int) -> int:
        row = self._games[:1].nbytes + self._notes[:1].nbytes
        rows = self._rows_for(nodes)
        return rows * row + table_size(nodes) * self._table.itemsize + self._line.nbytes
