"""What the searches and each game's *tactics* agree on.

A game's tactics are the module of its name. Besides the game's `rules` it holds:

- `list_moves(game, level, moves)`, which writes the moves worth trying and returns how many;
- `identify(game)`, a key and a slack: of two positions with one key, the one with no less slack
  can be won whenever the other can;
- `fingerprint(game)`, which is equal only for equal positions;
- `can_narrow(game)`, whether `NARROW` leaves out more than `PRUNED`;
- for a best-first search, `estimate(game, moves_made)`, which is lower the better a position is.

A *move* is one action of the engine, after a lead-in of one other action some number of times.
"""

from card_envs.cards import without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import first
from card_envs.games.shared.base import Moves

WON, LOST, UNKNOWN = range(3)
# Which moves are tried: all legal ones, enough to keep a win if there is one, or still fewer.
UNPRUNED, PRUNED, NARROW = range(3)
MOST_MOVES = 96

_ACTION_BITS, _TIMES_BITS = 9, 5
_LEAD_AT = _ACTION_BITS + _TIMES_BITS
_PROMISE_AT = _LEAD_AT + _ACTION_BITS
LONGEST_MOVE = 1 << _TIMES_BITS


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


@routine
def list_actions(legal: Moves, moves: Array) -> int:
    """List each of these actions as a move, and return how many there are."""
    size = 0
    for kind in range(len(legal)):
        cards = legal[kind]
        while cards:
            moves[size] = 52 * kind + first(cards)
            size += 1
            cards = without_first(cards)
    return size
