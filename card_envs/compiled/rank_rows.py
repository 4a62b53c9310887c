"""Primitives on a *rank row*: 16 int8, of which the first 13 hold a small number for each rank.

They are to ranks what those of `primitives` are to cards, and a quarter as wide.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from card_envs.compiled.primitives import lowered, members_of
from card_envs.compiled.records import Array

ROW = 16
_SUITS_APART = sum(((1 << 13) - 1) << ROW * suit for suit in range(4))
_ALL = range(ROW)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(ir.IntType(8), ROW)


def _filled(e: Any, vector: Any) -> Any:
    return e.store(_WORD(0), ROW, lambda _: vector)


def _suits(e: Any) -> list[Any]:
    """For each suit, a row with 1 for each rank that a card set holds."""
    if not (e.has_masks and "+bmi2" in e.features):
        flags = [e.flags(1, range(13 * suit, 13 * suit + ROW)) for suit in range(4)]
        return [e.builder.zext(each, _VECTOR) for each in flags]
    apart = e.x86("bmi.pdep.64", e.word(1), _WORD(_SUITS_APART))
    flags = e.builder.bitcast(apart, ir.VectorType(ir.IntType(1), 4 * ROW))
    ones = e.opaque(e.builder.zext(flags, ir.VectorType(ir.IntType(8), 4 * ROW)))
    return [e.lanes(ones, [*range(ROW * suit, ROW * (suit + 1))]) for suit in range(4)]


def _counts(e: Any) -> Any:
    clubs, diamonds, hearts, spades = _suits(e)
    return e.builder.add(e.builder.add(clubs, hearts), e.builder.add(diamonds, spades))


@lowered(types.none, lambda e: _filled(e, e.assigned(_ALL)))
def assign_ranks(row: Array, ranks: int, value: int) -> None:
    row[:ROW][members_of(ranks, ROW)] = value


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
