"""Primitives on a *rank row*: 16 int8, of which the first 13 hold a small number for each rank.

They are to ranks what those of `primitives` are to cards, and a quarter as wide.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from card_envs.compiled.primitives import as_card_set, lowered, members_of
from card_envs.compiled.records import Array

ROW = 16
_ALL_RANKS = (1 << 13) - 1
_ALL = range(ROW)
_WORD, _BITS = ir.IntType(64), ir.IntType(ROW)
_VECTOR = ir.VectorType(ir.IntType(8), ROW)


def _filled(e: Any, vector: Any) -> Any:
    return e.store(_WORD(0), ROW, lambda _: vector)


def _under(e: Any) -> Any:
    flags = e.builder.icmp_signed("<", e.table(0, _ALL), e.repeated(1, ROW))
    return e.builder.and_(
        e.opaque(e.builder.zext(e.builder.bitcast(flags, _BITS), _WORD)), _WORD(_ALL_RANKS)
    )


def _of_suit(e: Any, suit: int) -> Any:
    if not e.has_masks:
        return e.flags(1, range(13 * suit, 13 * suit + ROW))
    # Shifted as a word, since LLVM would shift a mask register's flags one at a time.
    bits = e.builder.trunc(e.opaque(e.builder.lshr(e.word(1), _WORD(13 * suit))), _BITS)
    return e.builder.bitcast(bits, ir.VectorType(ir.IntType(1), ROW))


def _counts(e: Any) -> Any:
    total = _VECTOR(None)
    for suit in range(4):
        of_suit = _of_suit(e, suit)
        total = e.builder.add(total, e.builder.zext(of_suit, _VECTOR))
    return total


@lowered(types.int64, _under)
def ranks_under(row: Array, value: int) -> int:
    """The ranks whose entry is less than `value`."""
    return as_card_set(row[:13] < value)


@lowered(types.none, lambda e: _filled(e, e.assigned(_ALL)))
def assign_ranks(row: Array, ranks: int, value: int) -> None:
    row[:ROW][members_of(ranks, ROW)] = value


@lowered(types.none, lambda e: _filled(e, e.increased(_ALL)))
def increase_ranks(row: Array, ranks: int, amount: int) -> None:
    row[:ROW][members_of(ranks, ROW)] += np.int8(amount)


@lowered(types.none, lambda e: _filled(e, e.builder.sub(e.table(0, _ALL), e.table(1, _ALL))))
def subtract_row(row: Array, other: Array) -> None:
    row[:ROW] -= other[:ROW]


@lowered(types.none, lambda e: _filled(e, _counts(e)))
def count_ranks(row: Array, cards: int) -> None:
    """Fill the row with how many cards of each rank the set holds. The last 3 mean nothing."""
    row[:ROW] = sum(members_of(int(cards) >> (13 * suit), ROW).astype(np.int8) for suit in range(4))


@lowered(types.none, lambda e: e.store(e.word(1), 13, lambda ranks: e.table(2, ranks)))
def write_row(out: Array, start: int, row: Array) -> None:
    """Write the row's 13 values."""
    out[start : start + 13] = row[:13]


@lowered(types.none, lambda e: e.store(e.word(1), ROW, lambda ranks: e.table(2, ranks)))
def write_whole_row(out: Array, start: int, row: Array) -> None:
    """Write all 16, which is quicker where a later write covers the last 3."""
    out[start : start + ROW] = row[:ROW]


@lowered(types.none, lambda e: e.ones(ROW))
def write_flags(out: Array, start: int, bits: int) -> None:
    """Write 16 values: 1 for each of the lowest 16 bits that is set, else 0."""
    out[start : start + ROW] = members_of(bits, ROW)
