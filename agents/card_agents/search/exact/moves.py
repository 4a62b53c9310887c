"""What the solvers and a game's tactics agree on.

A *macro move* is one action of the engine, after a lead-in: one other action, some number of times.
"""

from collections.abc import Hashable
from typing import Any, Protocol

from card_agents.search.exact.workspace import Kernel
from card_envs.compiled import Array, routine, rule
from card_envs.games import Game

# Which moves are tried: all legal ones, enough to keep a win if there is one, or still fewer.
UNPRUNED, PRUNED, NARROW = range(3)
MOST_MOVES = 96

_ACTION_BITS, _TIMES_BITS = 9, 5
_LEAD_AT = _ACTION_BITS + _TIMES_BITS
_PROMISE_AT = _LEAD_AT + _ACTION_BITS
LONGEST_MOVE = 1 << _TIMES_BITS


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


class Method(Protocol):
    """A way to search, with the tactics that it goes by."""

    @property
    def tactics(self) -> Tactics: ...

    @property
    def notes(self) -> int:
        """The width of the row of int32 that it keeps beside each record."""

    def rows_needed(self, nodes: int) -> int: ...

    def kernel_for(self, game: Game) -> Kernel: ...


@rule
def move_after(lead: int, times: int, action: int) -> int:
    return lead << _LEAD_AT | times << _ACTION_BITS | action


@rule
def promising(move: int, promise: int) -> int:
    """The move, to be tried before those with less promise. Promises add up, to at most 255."""
    return move + (promise << _PROMISE_AT)


@rule
def length_of(move: int) -> int:
    return (move >> _ACTION_BITS) % LONGEST_MOVE + 1


@rule
def action_of(move: int, place: int) -> int:
    return (move if place == length_of(move) - 1 else move >> _LEAD_AT) % (1 << _ACTION_BITS)


@routine
def write_actions(move: int, line: Array, start: int) -> int:
    """Write a move's actions into a line, and return where they end."""
    for place in range(length_of(move)):
        line[start + place] = action_of(move, place)
    return start + length_of(move)
