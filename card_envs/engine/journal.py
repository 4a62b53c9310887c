"""What each seat has seen of each game of a batch, noted as text while the games are played."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from card_envs.compiled import Array
from card_envs.games import Game

UNKNOWN_PAST = "(The earlier moves of this game are not known.)"


class Journal:
    """It costs far more than a step, so a batch keeps one only for an agent that reads text.

    Attributes:
        lines: For each game and each seat, what that seat has seen since the deal.
        to_say: By game and seat, the lines that all seats hear if that seat now moves.
    """

    def __init__(self, game: Game, games: int, players: int) -> None:
        self._game, self._seats, self._is_paused = game, range(players), False
        self.lines: list[list[list[str]]] = [[] for _ in range(games)]
        self.to_say: dict[tuple[int, int], list[str]] = {}

    def begin(self, records: Array, rows: Array) -> None:
        """These games were just dealt, or were put in the place of others."""
        if self._is_paused:
            return
        for row in rows.tolist():
            game, at_deal = records[row], self._game.notation.seen_at_deal
            self.lines[row] = [
                [UNKNOWN_PAST] if game.steps else list(at_deal(game, seat)) for seat in self._seats
            ]
            for seat in self._seats:
                self.to_say.pop((row, seat), None)

    def note(self, before: Array, after: Array, chosen: Array, actions: Array) -> None:
        """Follow a step or a deal of the chosen games. A negative action has moved nothing."""
        if self._is_paused:
            return
        self.begin(after, np.flatnonzero(chosen & (after["steps"] == 0)))
        for row in np.flatnonzero((after["steps"] > before["steps"]) & (actions >= 0)).tolist():
            heard = self.to_say.pop((row, int(before[row].player)), [])
            move = before[row], int(actions[row]), after[row]
            for seat, lines in enumerate(self.lines[row]):
                lines += [*heard, *self._game.notation.seen_in_move(*move, seat)]

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For moves that are only tried, and are undone within the block."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False
