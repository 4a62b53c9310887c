"""Operations that take the processor an instruction or two, each beside its meaning in Python.

A *card table* is an int8 array of 64 with one small number for each card. Working on a whole
table at once keeps loops and branches out of the rules.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from card_envs.compiled import Array, F, primitive

LANES = 64
CardTable = Annotated[Array, (np.int8, LANES)]

_BYTE, _INDEX, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_TABLE = ir.VectorType(_BYTE, LANES)
_DECK = (1 << 52) - 1


class _Emitter:
    """The arguments of one call, and the few vector instructions that the primitives share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.arguments = list(zip(values, signature.args, strict=True))

    def word(self, index: int) -> Any:
        return self.context.cast(self.builder, *self.arguments[index], types.int64)

    def flags(self, index: int) -> Any:
        return self.builder.bitcast(self.word(index), ir.VectorType(ir.IntType(1), LANES))

    def lanes(self, vector: Any, picks: list[int]) -> Any:
        order = ir.Constant(ir.VectorType(_INDEX, len(picks)), picks)
        return self.builder.shuffle_vector(vector, vector, order)

    def repeated(self, index: int) -> Any:
        byte = self.builder.trunc(self.word(index), _BYTE)
        return self.lanes(self.builder.insert_element(_TABLE(None), byte, _INDEX(0)), [0] * LANES)

    def address(self, index: int, start: Any, size: int) -> Any:
        value, kind = self.arguments[index]
        if kind.dtype != types.int8 or kind.ndim != 1 or kind.layout != "C":
            raise TypeError(f"expected a contiguous row of int8, not {kind}")
        array = self.context.make_array(kind)(self.context, self.builder, value)
        if self.context.enable_boundscheck:
            for place in (start, self.builder.add(start, _WORD(size - 1))):
                cgutils.do_boundscheck(self.context, self.builder, place, array.nitems)
        first = self.builder.gep(array.data, [start])
        return self.builder.bitcast(first, ir.VectorType(_BYTE, size).as_pointer())

    def table(self, index: int) -> Any:
        return self.builder.load(self.address(index, _WORD(0), LANES), align=1)

    def store(self, vector: Any, start: Any, size: int) -> Any:
        """Write the first `size` lanes into the call's first argument."""
        part = self.lanes(vector, list(range(size)))
        self.builder.store(part, self.address(0, start, size), align=1)
        return self.context.get_dummy_value()

    def compared(self, relation: str) -> Any:
        flags = self.builder.icmp_signed(relation, self.table(0), self.repeated(1))
        return self.builder.and_(self.builder.bitcast(flags, _WORD), _WORD(_DECK))

    def chosen(self, cards: int, inside: Any, outside: Any = None) -> Any:
        return self.builder.select(self.flags(cards), inside, outside or _TABLE(None))

    def ones(self, size: int) -> Any:
        return self.store(self.builder.zext(self.flags(2), _TABLE), self.word(1), size)

    def stack_array(self, kind: Any) -> Any:
        element = self.context.get_data_type(kind.dtype)
        size = _WORD(kind.dtype.bitwidth // 8)
        array = self.context.make_array(kind)(self.context, self.builder)
        data = cgutils.alloca_once(self.builder, element, size=LANES)
        populate_array(array, data, [_WORD(LANES)], [size], size, meminfo=None)
        return array._getvalue()


def _lowered(result: Any, body: Callable[[_Emitter], Any]) -> Callable[[F], F]:
    return primitive(result, lambda *call: body(_Emitter(*call)))


def _members(cards: int, size: int = LANES) -> Array:
    return np.asarray((int(cards) >> np.arange(size)) & 1, bool)


def _as_set(flags: Array) -> int:
    return sum(1 << int(card) for card in np.flatnonzero(flags[:52]))


def _signed(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


@_lowered(types.int64, lambda e: e.builder.ctpop(e.word(0)))
def count(cards: int) -> int:
    """How many cards a set holds."""
    return int(cards).bit_count()


@_lowered(types.int64, lambda e: e.builder.cttz(e.word(0), cgutils.false_bit))
def first(cards: int) -> int:
    """The lowest-numbered card of a set, or 64 if it is empty."""
    return (int(cards) & -int(cards)).bit_length() - 1 if cards else 64


@_lowered(
    types.int64, lambda e: e.builder.sub(_WORD(63), e.builder.ctlz(e.word(0), cgutils.false_bit))
)
def last(cards: int) -> int:
    """The highest-numbered card of a set, or -1 if it is empty."""
    return int(cards).bit_length() - 1


@_lowered(types.int64, lambda e: e.builder.add(e.word(0), e.word(1)))
def wrapping_add(left: int, right: int) -> int:
    return _signed(int(left) + int(right))


@_lowered(types.int64, lambda e: e.builder.mul(e.word(0), e.word(1)))
def wrapping_multiply(left: int, right: int) -> int:
    return _signed(int(left) * int(right))


@_lowered(types.int64, lambda e: e.builder.lshr(e.word(0), e.word(1)))
def unsigned_shift(value: int, places: int) -> int:
    return (int(value) % (1 << 64)) >> places


@_lowered(types.int64, lambda e: e.compared("=="))
def cards_at(table: Array, value: int) -> int:
    """The cards whose entry is `value`."""
    return _as_set(table == value)


@_lowered(types.int64, lambda e: e.compared("<"))
def cards_under(table: Array, value: int) -> int:
    """The cards whose entry is less than `value`."""
    return _as_set(table < value)


@_lowered(types.none, lambda e: e.store(e.chosen(1, e.repeated(2), e.table(0)), _WORD(0), LANES))
def assign(table: Array, cards: int, value: int) -> None:
    table[_members(cards)] = value


@_lowered(
    types.none,
    lambda e: e.store(e.builder.add(e.table(0), e.chosen(1, e.repeated(2))), _WORD(0), LANES),
)
def increase(table: Array, cards: int, amount: int) -> None:
    table[_members(cards)] += np.int8(amount)


@_lowered(types.none, lambda e: e.ones(52))
def write_cards(out: Array, start: int, cards: int) -> None:
    """Write 52 values: 1 for each card of the set, else 0."""
    out[start : start + 52] = _members(cards, 52)


@_lowered(types.none, lambda e: e.ones(13))
def write_ranks(out: Array, start: int, ranks: int) -> None:
    """Write 13 values: 1 for each rank of the set, else 0."""
    out[start : start + 13] = _members(ranks, 13)


@_lowered(types.none, lambda e: e.store(e.chosen(3, e.table(2)), e.word(1), 52))
def write_table(out: Array, start: int, table: Array, cards: int) -> None:
    """Write 52 values: the table's entry for each card of the set, else 0."""
    out[start : start + 52] = table[:52] * _members(cards, 52)


@_lowered(types.int8[::1], lambda e: e.stack_array(types.int8[::1]))
def scratch_table() -> Array:
    """An unfilled card table on the caller's stack, so never to be returned."""
    return np.empty(LANES, np.int8)


@_lowered(types.int64[::1], lambda e: e.stack_array(types.int64[::1]))
def scratch() -> Array:
    """64 unfilled int64 on the caller's stack, so never to be returned."""
    return np.empty(LANES, np.int64)
