"""What the solvers and a game's tactics agree on."""

import sys
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

from card_agents.search.exact.workspace import Kernel
from card_envs.compiled import Array, rule
from card_envs.games import Game
from card_envs.games.shared.macro_moves import MOVE_BITS

# Which moves are tried: all legal ones, enough to keep a win if there is one, or still fewer.
UNPRUNED, PRUNED, NARROW = range(3)
MOST_MOVES = 96


class Tactics(Hashable, Protocol):
    """What a game tells a solver. All but `can_narrow` are compiled rules."""

    def list_moves(self, game: Any, level: int, for_score: bool, moves: Array, /) -> int:
        """Write the macro moves worth trying, and return how many there are.

        `for_score` keeps the most cards home within reach, also in a game that cannot be won.
        """

    def fingerprint(self, game: Any, /) -> int:
        """Equal only for equal positions."""

    def can_narrow(self, game: Any, /) -> bool:
        """Whether `NARROW` leaves out more than `PRUNED`."""


class SolvingMethod(NamedTuple):
    """A way to search, with the tactics that it goes by."""

    tactics: Tactics
    kernel_for: Callable[[Game, Any], Kernel]  # From a game and those tactics.
    notes: int  # The width of the row of int32 that it keeps beside each record.
    most_rows: int = sys.maxsize  # Up to this, it needs a record for each node.


@rule
def promising(move: int, promise: int) -> int:
    """The move, to be tried before those with less promise. Promises add up, to at most 255."""
    return move + (promise << MOVE_BITS)
