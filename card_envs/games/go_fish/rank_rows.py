"""Primitives on a *rank row*: 16 int8, of which the first 13 hold a small number for each rank.

They are to ranks what those of `card_envs.primitives` are to cards, and a quarter as wide.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from card_envs.cards import ALL_RANKS
from card_envs.compiled import Array
from card_envs.primitives import _as_set, _lowered, _members

ROW = 16
_LANES = list(range(ROW))
_WORD, _BITS = ir.IntType(64), ir.IntType(ROW)
_VECTOR = ir.VectorType(ir.IntType(8), ROW)
_START = _WORD(0)


def _row(e: Any, index: int) -> Any:
    return e.builder.load(e.address(index, _START, ROW), align=1)


def _repeated(e: Any, index: int) -> Any:
    return e.lanes(e.repeated(index), _LANES)


def _flags(e: Any, ranks: Any) -> Any:
    return e.builder.bitcast(e.builder.trunc(ranks, _BITS), ir.VectorType(ir.IntType(1), ROW))


def _where(e: Any, ranks: int, value: int, otherwise: Any = None) -> Any:
    flags = _flags(e, e.word(ranks))
    return e.builder.select(flags, _repeated(e, value), otherwise or _VECTOR(None))


def _under(e: Any) -> Any:
    flags = e.builder.bitcast(e.builder.icmp_signed("<", _row(e, 0), _repeated(e, 1)), _BITS)
    return e.builder.and_(e.builder.zext(flags, _WORD), _WORD(ALL_RANKS))


def _counts(e: Any, cards: int) -> Any:
    total = _VECTOR(None)
    for suit in range(4):
        of_suit = _flags(e, e.builder.lshr(e.word(cards), _WORD(13 * suit)))
        total = e.builder.add(total, e.builder.zext(of_suit, _VECTOR))
    return total


@_lowered(types.int64, _under)
def ranks_under(row: Array, value: int) -> int:
    """The ranks whose entry is less than `value`."""
    return _as_set(row[:13] < value)


@_lowered(types.none, lambda e: e.store(_where(e, 1, 2, _row(e, 0)), _START, ROW))
def assign_ranks(row: Array, ranks: int, value: int) -> None:
    row[:ROW][_members(ranks, ROW)] = value


@_lowered(types.none, lambda e: e.store(e.builder.add(_row(e, 0), _where(e, 1, 2)), _START, ROW))
def increase_ranks(row: Array, ranks: int, amount: int) -> None:
    row[:ROW][_members(ranks, ROW)] += np.int8(amount)


@_lowered(types.none, lambda e: e.store(e.builder.sub(_row(e, 0), _row(e, 1)), _START, ROW))
def subtract_row(row: Array, other: Array) -> None:
    row[:ROW] -= other[:ROW]


@_lowered(types.none, lambda e: e.store(_counts(e, 1), _START, ROW))
def count_ranks(row: Array, cards: int) -> None:
    """Fill the row with how many cards of each rank the set holds."""
    row[:13] = _members(cards, 52).reshape(4, 13).sum(axis=0)


@_lowered(types.none, lambda e: e.store(_row(e, 2), e.word(1), 13))
def write_row(out: Array, start: int, row: Array) -> None:
    """Write the row's 13 values."""
    out[start : start + 13] = row[:13]
