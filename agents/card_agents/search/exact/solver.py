"""A solver for one solitaire, which works on the engine's records."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_agents.search.exact.moves import (
    LONGEST_MOVE,
    LOST,
    NARROW,
    PRUNED,
    UNKNOWN,
    UNPRUNED,
    WON,
    Method,
)
from card_agents.search.exact.table import table_size
from card_envs.compiled import Array
from card_envs.engine.history import NO_HISTORY
from card_envs.errors import InputError, InputTypeError
from card_envs.games import GAMES, Game
from card_envs.options import Whole

VERDICTS = ("won", "lost", "unknown")
NODES, DEFAULT_NODES = Whole(1, 10**12), 20_000_000
MEMORY, DEFAULT_MEMORY = Whole(8, 2**18), 1024  # In MiB.
_FIRST_ROUND, _GROWTH = 6000, 4
_LONGEST_LINE = LONGEST_MOVE << 13


class Line(NamedTuple):
    verdict: str
    actions: Array  # They win, or else lead to the most progress that a last round saw.
    nodes: int


def require_solitaire(game: Game) -> None:
    if not game.solitaire:
        solitaires = ", ".join(name for name, each in GAMES.items() if each.solitaire)
        raise InputError(f"{game.name} is not a solitaire; there are solvers for {solitaires}")


class Solver:
    """Searches within `nodes` positions and `memory` MiB. One thread at a time may use it."""

    def __init__(
        self, game: Game, method: Method, nodes: int = DEFAULT_NODES, memory: int = DEFAULT_MEMORY
    ) -> None:
        self.game, self.nodes = game, NODES.check("nodes", nodes)
        self.memory = MEMORY.check("memory", memory)
        self._method = method
        self._line = np.empty(_LONGEST_LINE, np.int32)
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
        levels = [NARROW, PRUNED] if self._method.tactics.can_narrow(record) else [PRUNED]
        spent, size, seed = 0, _FIRST_ROUND, 0
        while True:
            level, left = levels[0], self.nodes - spent
            # The exhaustive search gets all that is left, once a further round would be too small.
            is_last = left < size * _GROWTH or size >= self._most_in_a_round
            limit = min(left // len(levels) if is_last else size, self._most_in_a_round)
            line = self.search(record, level, max(limit, 1), seed, history)
            spent += line.nodes
            if report:
                report(line.nodes)
            if line.verdict == VERDICTS[WON] or spent >= self.nodes:
                break
            if level == PRUNED and (is_last or line.verdict == VERDICTS[LOST]):
                break
            if line.verdict == VERDICTS[LOST] or is_last:
                levels = [PRUNED]
            else:
                size, seed = size * _GROWTH, seed + 1
        unproven = level == NARROW and line.verdict == VERDICTS[LOST]
        return Line(VERDICTS[UNKNOWN] if unproven else line.verdict, line.actions, spent)

    def solve_unpruned(self, record: Any) -> Line:
        """Try every legal action in every position, as a check on the prunings."""
        return self.search(record, UNPRUNED, self._most_in_a_round, 0, NO_HISTORY)

    def search(self, record: Any, level: int, limit: int, seed: int, history: Array) -> Line:
        if record.dtype != self._games.dtype:
            raise InputTypeError(f"the solver takes a record of {self.game.name}")
        rows, slots = self._method.rows_needed(limit), table_size(limit)
        if rows > len(self._games) or slots > len(self._table):
            self._games, self._notes, self._table = self._room_for(limit)
        games, table = self._games[:rows], self._table[:slots]
        games[0], table[:] = record, 0
        search = self._method.kernel_for(self.game)
        verdict, nodes, length = search(
            games, self._notes, table, history, self._line, level, seed, limit
        )
        return Line(VERDICTS[verdict], self._line[:length].astype(np.int64), nodes)

    def _room_for(self, nodes: int) -> tuple[Array, Array, Array]:
        rows = self._method.rows_needed(nodes)
        notes = np.empty((rows, self._method.notes), np.int32)
        return np.empty(rows, self.game.rules.STATE), notes, np.empty(table_size(nodes), np.int64)

    def _bytes_for(self, nodes: int) -> int:
        row = self._games[:1].nbytes + self._notes[:1].nbytes
        rows = self._method.rows_needed(nodes)
        return rows * row + table_size(nodes) * self._table.itemsize + self._line.nbytes
