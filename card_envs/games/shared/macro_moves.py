"""A *macro move* is one action of the engine, after a lead-in: one action, some number of times.

It is held as one number. An action's own number is the macro move of that action alone.
"""

from card_envs.compiled import Array, routine, rule

_ACTION_BITS, _TIMES_BITS = 9, 5
_LEAD_AT = _ACTION_BITS + _TIMES_BITS
MOVE_BITS = _LEAD_AT + _ACTION_BITS
LONGEST_MOVE = 1 << _TIMES_BITS


@rule
def macro_move(lead: int, times: int, action: int) -> int:
    """Pack a repeated action and a final action into one move, for a game's `macro_moves`.

    Args:
        lead: The action that is played first, such as a draw.
        times: How many times `lead` is played, from 0 to 31.
        action: The action that is played last.

    Returns:
        One number that stands for the whole sequence.
    """
    return int(lead) << _LEAD_AT | int(times) << _ACTION_BITS | int(action)


@rule
def length_of(move: int) -> int:
    return (move >> _ACTION_BITS) % LONGEST_MOVE + 1


@rule
def action_of(move: int, place: int) -> int:
    return (move if place == length_of(move) - 1 else move >> _LEAD_AT) % (1 << _ACTION_BITS)


@rule
def rest_of(move: int) -> int:
    """What is left of a move of several actions after its first."""
    return move - (1 << _ACTION_BITS)


@routine
def write_actions(move: int, line: Array, start: int) -> int:
    """Write a move's actions into a line, and return where they end."""
    for place in range(length_of(move)):
        line[start + place] = action_of(move, place)
    return start + length_of(move)
