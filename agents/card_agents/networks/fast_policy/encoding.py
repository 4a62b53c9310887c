"""How observations and masks become the numbers of embeddings.

An *item* is a card or, in a game whose actions name only ranks, a rank. The parts with a value
for each item are packed into a few *codes*, each of which picks one embedding. Every other value
is *plain*, and picks one embedding. If its range is wide, it scales one embedding instead, and adds
a mix of those of the two nearest *knots*. So a rare value is played like its common neighbours.
"""

from typing import NamedTuple

import numpy as np

from card_envs.cards import DECK, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, first
from card_envs.compiled.vectors import Vector, at_least, at_most, card_row, choose, gather, store
from card_envs.games.shared.base import MOST_KINDS

CARDS = 52
NO_ITEM = -1
VALUE = 0  # The network's first output. The kinds of action follow.
KNOTS = 16  # Steps across the range of a wide value.
_KNOT_SHARE = 0.25  # The knots learn more slowly than the straight line that they correct.
# The columns of the tables below.
_START, _LOW, SPAN, _FIRST_ROW = range(4)
_END, _IS_LINK = range(2)
ACTION, ITEM, OUTPUT = range(3)
EMBEDDINGS, MOVES = range(2)


class Encoding(NamedTuple):
    """Where each value lies in a row of inputs, which starts with the observation."""

    observation_size: int
    declared_at: int  # Where the game's further inputs start.
    items: int
    pooled_codes: int  # The first so many are read for every item, and the rest for its moves.
    code_sizes: Array
    codes: Array  # Each packs the `sources` from the end of the one before it to its own.
    sources: Array
    narrow: Array
    wide: Array
    plain_rows: int
    actions: Array  # Each action's item and output.
    outputs: int
    action_kinds: int  # Where that part starts, or 0 if the game declares none.
    blank: Array  # A row of inputs that holds only what never changes.


class Encoded(NamedTuple):
    """Decisions as the network reads them, with a row for each."""

    codes: Array
    embeddings: Array  # Those of the plain values,
    shares: Array  # and how much each counts.
    moves: Array  # The legal actions.
    counts: Array


def new_encoded(encoding: Encoding, rows: int) -> Encoded:
    plain = rows, len(encoding.narrow) + 3 * len(encoding.wide)
    return Encoded(
        np.zeros((rows, len(encoding.codes) * LANES), np.int8),
        np.zeros(plain, np.int32),
        np.zeros(plain, np.float32),
        np.zeros((rows, len(encoding.actions), 3), np.int16),
        np.zeros((rows, 2), np.int32),
    )


@rule
def _clamped(inputs: Array, source: Array) -> Vector:
    values, low = card_row(inputs, source[_START]), source[_LOW]
    return at_most(at_least(values, low), low + source[SPAN]) - low


@rule
def _encode_items(encoding: Encoding, inputs: Array, out: Array) -> None:
    start, state = 0, choose(0, 0, 0)
    for code in range(len(encoding.codes)):
        end = encoding.codes[code, _END]
        packed = _clamped(inputs, encoding.sources[np.uintp(start)])
        for index in range(start + 1, end):
            source = encoding.sources[np.uintp(index)]
            packed = packed * int(source[SPAN] + 1) + _clamped(inputs, source)
        if encoding.codes[code, _IS_LINK]:
            packed = gather(state, packed - 1)
        elif code == 0:
            state = choose(DECK, packed, min(encoding.code_sizes[0], 127))
        store(out, code * LANES, packed)
        start = end


@rule
def _encode_plain(encoding: Encoding, inputs: Array, embeddings: Array, shares: Array) -> int:
    for index in range(len(encoding.wide)):
        row = encoding.wide[index]
        value = min((inputs[np.uintp(row[_START])] - row[_LOW]) & 255, row[SPAN])
        place = np.float32(value * KNOTS) / np.float32(row[SPAN])
        knot = min(int(place), KNOTS - 1)
        at, first_row = 3 * index, row[_FIRST_ROW]
        embeddings[at], shares[at] = first_row, 4 * place / KNOTS - 2
        embeddings[at + 1], shares[at + 1] = first_row + knot + 1, (knot + 1 - place) * _KNOT_SHARE
        embeddings[at + 2], shares[at + 2] = first_row + knot + 2, (place - knot) * _KNOT_SHARE
    count = 3 * len(encoding.wide)
    for index in range(len(encoding.narrow)):
        row = encoding.narrow[index]
        value = min((inputs[np.uintp(row[_START])] - row[_LOW]) & 255, row[SPAN])
        embeddings[np.uintp(count)], shares[np.uintp(count)] = row[_FIRST_ROW] + value, 1
        count += value > 0  # The lowest value has no embedding, so the many zeros cost little.
    return count


@routine
def encode(encoding: Encoding, inputs: Array, legal: Array, out: Encoded, row: int) -> None:
    """A value outside its part's bounds counts as one of those bounds, so no input is unsafe."""
    _encode_items(encoding, inputs, out.codes[row])
    plain = _encode_plain(encoding, inputs, out.embeddings[row], out.shares[row])
    moves, count = out.moves[row], 0
    for kind in range(MOST_KINDS if len(encoding.actions) else 0):
        cards = legal[kind]
        while cards:
            action, cards = np.uintp(CARDS * kind + first(cards)), without_first(cards)
            output = int(encoding.actions[action, 1])
            if encoding.action_kinds:
                output = VALUE + 1 + inputs[encoding.action_kinds + int(action)]
                output = min(max(output, VALUE + 1), encoding.outputs - 1)
            move = moves[np.uintp(count)]
            move[ACTION], move[ITEM], move[OUTPUT] = action, encoding.actions[action, 0], output
            count += 1
    out.counts[row, EMBEDDINGS], out.counts[row, MOVES] = plain, count
