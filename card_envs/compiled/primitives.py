"""Operations that take the processor an instruction or two, each beside its meaning in Python.

A *card table* is an int8 array of 64 with one small number for each card. Working on a whole
table at once keeps loops and branches out of the rules.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from card_envs.compiled.functions import F, primitive
from card_envs.compiled.records import CACHE_LINE, Array

R = TypeVar("R")

LANES = 64
SPAN = 16  # How many int64 `places_of` reads.
CardTable = Annotated[Array, (np.int8, LANES)]

_BIT, _BYTE, _INDEX, _WORD = map(ir.IntType, (1, 8, 32, 64))
_TABLE, _HALF = ir.VectorType(_BYTE, LANES), ir.VectorType(_BYTE, LANES // 2)
_DECK = (1 << 52) - 1


class Emitter:
    """The arguments of one call, and the few vector instructions that the primitives share."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.features = context.codegen().magic_tuple()[2]
        self.has_masks = "+avx512bw" in self.features
        self.has_avx2 = "+avx2" in self.features
        self.arguments = list(zip(values, signature.args, strict=True))

    def word(self, index: int) -> Any:
        return self.context.cast(self.builder, *self.arguments[index], types.int64)

    def flags(self, index: int, cards: range) -> Any:
        """A lane for each of these cards, which says whether a set holds it."""
        builder, word = self.builder, self.word(index)
        if self.has_masks:
            return self.lanes(builder.bitcast(word, ir.VectorType(_BIT, LANES)), list(cards))
        bits = ir.VectorType(_BYTE, len(cards))([1 << card % 8 for card in cards])
        return builder.icmp_unsigned("==", self.own_bits(word, cards), bits)

    def own_bits(self, word: Any, cards: range) -> Any:
        """A lane for each card, with its bit of a set. A cast would be unpacked a bit at a time."""
        builder, bytes_ = self.builder, [card // 8 for card in cards]
        if self.has_avx2 and len(cards) == 32:
            words = builder.insert_element(ir.VectorType(_WORD, 4)(None), word, _INDEX(0))
            in_both_halves = builder.bitcast(self.lanes(words, [0] * 4), _HALF)
            spread = self.x86("avx2.pshuf.b", self.opaque(in_both_halves), _HALF(bytes_))
        else:
            spread = self.lanes(builder.bitcast(word, ir.VectorType(_BYTE, 8)), bytes_)
        return builder.and_(spread, spread.type([1 << card % 8 for card in cards]))

    def x86(self, name: str, left: Any, right: Any) -> Any:
        kind = ir.FunctionType(left.type, [left.type, right.type])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.x86.{name}")
        return self.builder.call(function, [left, right])

    def pieces(self, size: int) -> list[range]:
        """Runs of lanes that cover `size`, each one store. Two overlap where none fits exactly."""
        if size == 16 or (self.has_masks and size > 16):
            return [range(size)]
        width = min(32, 1 << size.bit_length() - 1)
        return [range(width), range(size - width, size)]

    def lanes(self, vector: Any, picks: list[int]) -> Any:
        order = ir.Constant(ir.VectorType(_INDEX, len(picks)), picks)
        return self.builder.shuffle_vector(vector, vector, order)

    def repeated(self, index: int, size: int = LANES) -> Any:
        byte = self.builder.trunc(self.word(index), _BYTE)
        return self.lanes(self.builder.insert_element(_TABLE(None), byte, _INDEX(0)), [0] * size)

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

    def table(self, index: int, cards: range = range(LANES)) -> Any:
        return self.builder.load(self.address(index, _WORD(cards[0]), len(cards)), align=1)

    def store(self, start: Any, size: int, values: Callable[[range], Any]) -> Any:
        """Write `size` lanes into the call's first argument."""
        for piece, vector in [(piece, values(piece)) for piece in self.pieces(size)]:
            place = self.builder.add(start, _WORD(piece[0]))
            self.builder.store(vector, self.address(0, place, len(piece)), align=1)
        return self.context.get_dummy_value()

    def as_set(self, flags: Any) -> Any:
        return self.builder.and_(self.opaque(self.builder.bitcast(flags, _WORD)), _WORD(_DECK))

    def opaque(self, value: Any) -> Any:
        """The same word or vector, with its origin hidden from LLVM.

        Else it keeps a set as 64 flags, and carries them across a branch one bit at a time.
        """
        for_vectors = "=v,0" if self.has_masks else "=x,0"
        register = "=r,0" if value.type == _WORD else for_vectors
        nothing = ir.InlineAsm(ir.FunctionType(value.type, [value.type]), "", register)
        return self.builder.call(nothing, [value], attrs=("readnone", "nounwind"))

    def compared(self, relation: str) -> Any:
        return self.as_set(self.builder.icmp_signed(relation, self.table(0), self.repeated(1)))

    def in_threes(self) -> Any:
        # 171 is a third in bytes, so it takes 0, 3, ..., 126 to 0, 1, ..., 42, and nothing else.
        beyond = self.builder.sub(self.table(0), self.repeated(1))
        thirds = self.builder.mul(beyond, _TABLE([171] * LANES))
        return self.as_set(self.builder.icmp_unsigned("<=", thirds, _TABLE([42] * LANES)))

    def chosen(self, index: int, cards: range, inside: Any, outside: Any = None) -> Any:
        return self.builder.select(self.flags(index, cards), inside, outside or inside.type(None))

    def ones(self, size: int) -> Any:
        def values(cards: range) -> Any:
            if self.has_avx2 and len(cards) == 32:  # A byte's highest bit counts as negative.
                signs = _HALF([-1 if card % 8 == 7 else 1 for card in cards])
                return self.x86("avx2.psign.b", signs, self.own_bits(self.word(2), cards))
            return self.builder.zext(self.flags(2, cards), ir.VectorType(_BYTE, len(cards)))

        return self.store(self.word(1), size, values)

    def assigned(self, cards: range) -> Any:
        return self.chosen(1, cards, self.repeated(2, len(cards)), self.table(0, cards))

    def increased(self, cards: range) -> Any:
        amounts = self.chosen(1, cards, self.repeated(2, len(cards)))
        return self.builder.add(self.table(0, cards), amounts)

    def copied(self, cards: range) -> Any:
        return self.chosen(3, cards, self.table(2, cards))

    def looked_up(self, cards: range) -> Any:
        builder, places = self.builder, self.table(1, cards)
        row, found = self.table(2, range(16)), places.type(None)
        if self.has_masks:
            return self.x86("avx512.pshuf.b.512", self.lanes(row, [*range(16)] * 4), places)
        if self.has_avx2 and len(cards) == 32:
            return self.x86("avx2.pshuf.b", self.lanes(row, [*range(16)] * 2), places)
        for lane in map(_INDEX, range(len(cards))):
            place = builder.and_(builder.extract_element(places, lane), _BYTE(15))
            value = builder.extract_element(row, place)
            found = builder.insert_element(found, value, lane)
        return found

    def without_lowest(self) -> Any:
        """A set, less so many of its lowest cards."""
        builder, cards, number = self.builder, self.word(0), self.word(1)
        if "+bmi2" in self.features:
            return self.x86("bmi.pdep.64", builder.shl(_WORD(-1), number), cards)
        left = cgutils.alloca_once_value(builder, cards)
        with cgutils.for_range(builder, number):
            cards = builder.load(left)
            builder.store(builder.and_(cards, builder.sub(cards, _WORD(1))), left)
        return builder.load(left)

    def stack_array(self, kind: Any) -> Any:
        element = self.context.get_data_type(kind.dtype)
        size = _WORD(kind.dtype.bitwidth // 8)
        array = self.context.make_array(kind)(self.context, self.builder)
        data = cgutils.alloca_once(self.builder, element, size=LANES)
        populate_array(array, data, [_WORD(LANES)], [size], size, meminfo=None)
        return array._getvalue()

    def record(self, index: int) -> Any:
        return self.arguments[index][0]

    def copy_record(self, target: Any, source: Any) -> Any:
        size = self.arguments[0][1].size
        cgutils.raw_memcpy(self.builder, target, source, _WORD(size), 1)
        return target

    def stack_record(self) -> Any:
        room = cgutils.alloca_once(self.builder, self.record(0).type.pointee)
        room.align = LANES
        return self.copy_record(room, self.record(0))

    def overwrite(self) -> Any:
        if self.arguments[0][1] != self.arguments[1][1]:
            raise TypeError("a record can be copied only into one of its own kind")
        self.copy_record(self.record(0), self.record(1))
        return self.context.get_dummy_value()

    def record_word(self) -> Any:
        words = self.builder.bitcast(self.record(0), _WORD.as_pointer())
        return self.builder.load(self.builder.gep(words, [self.word(1)]), align=1)

    def shared_word(self) -> Any:
        value, kind = self.arguments[0]
        array = self.context.make_array(kind)(self.context, self.builder, value)
        return self.builder.gep(array.data, [self.word(1)])

    def prefetch(self) -> Any:
        builder, (value, kind) = self.builder, self.arguments[0]
        array = self.context.make_array(kind)(self.context, builder, value)
        data = builder.bitcast(array.data, _BYTE.as_pointer())
        item_size = self.context.get_abi_sizeof(self.context.get_data_type(kind.dtype))
        start, size = (builder.mul(self.word(index), _WORD(item_size)) for index in (1, 2))
        signature = ir.FunctionType(ir.VoidType(), [data.type, _INDEX, _INDEX, _INDEX])
        hint = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        with cgutils.for_range_slice(builder, _WORD(0), size, _WORD(CACHE_LINE)) as (place, _):
            line = builder.gep(data, [builder.add(start, place)])
            builder.call(hint, [line, _INDEX(1), _INDEX(3), _INDEX(1)])
        return self.context.get_dummy_value()

    def matching_words(self) -> Any:
        builder, (value, kind) = self.builder, self.arguments[0]
        array = self.context.make_array(kind)(self.context, builder, value)
        span, checks = ir.VectorType(_WORD, SPAN), self.context.enable_boundscheck
        words = span(None)
        for lane in range(SPAN):  # Of a contiguous row, LLVM makes whole loads.
            place = [builder.add(self.word(1), _WORD(lane))]
            word = cgutils.get_item_pointer(
                self.context, builder, kind, array, place, boundscheck=checks
            )
            number = self.context.cast(builder, builder.load(word), kind.dtype, types.int64)
            words = builder.insert_element(words, number, _INDEX(lane))
        wanted = self.lanes(builder.insert_element(span(None), self.word(2), _INDEX(0)), [0] * SPAN)
        flags = builder.bitcast(builder.icmp_signed("==", words, wanted), ir.IntType(SPAN))
        return builder.zext(flags, _WORD)

    def take_next(self) -> Any:
        return self.builder.atomic_rmw("add", self.shared_word(), _WORD(1), "monotonic")

    def publish(self) -> Any:
        self.builder.store_atomic(self.word(2), self.shared_word(), "release", 8)
        return self.context.get_dummy_value()


def lowered(result: Any, body: Callable[[Emitter], Any]) -> Callable[[F], F]:
    return primitive(result, lambda *call: body(Emitter(*call)))


def members_of(cards: int, size: int = LANES) -> Array:
    return np.asarray((int(cards) >> np.arange(size)) & 1, bool)


def as_card_set(flags: Array) -> int:
    return sum(1 << int(card) for card in np.flatnonzero(flags[:52]))


def _signed(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


@lowered(types.int64, lambda e: e.builder.ctpop(e.word(0)))
def count(cards: int) -> int:
    """Count the cards of a card set.

    Args:
        cards: A card set.

    Returns:
        How many cards the set holds.
    """
    return int(cards).bit_count()


@lowered(types.int64, lambda e: e.builder.cttz(e.word(0), cgutils.false_bit))
def first(cards: int) -> int:
    """Find the lowest-numbered card of a card set.

    Args:
        cards: A card set.

    Returns:
        That card's number, or 64 if the set is empty.
    """
    return (int(cards) & -int(cards)).bit_length() - 1 if cards else 64


@lowered(
    types.int64, lambda e: e.builder.sub(_WORD(63), e.builder.ctlz(e.word(0), cgutils.false_bit))
)
def last(cards: int) -> int:
    """The highest-numbered card of a set, or -1 if it is empty."""
    return int(cards).bit_length() - 1


@lowered(types.int64, lambda e: e.builder.cttz(e.without_lowest(), cgutils.false_bit))
def nth(cards: int, index: int) -> int:
    """The card that has `index` lower-numbered cards before it in the set, which holds one."""
    return int(np.flatnonzero(members_of(cards))[index])


@lowered(types.int64, lambda e: e.builder.add(e.word(0), e.word(1)))
def wrapping_add(left: int, right: int) -> int:
    return _signed(int(left) + int(right))


@lowered(types.int64, lambda e: e.builder.mul(e.word(0), e.word(1)))
def wrapping_multiply(left: int, right: int) -> int:
    return _signed(int(left) * int(right))


@lowered(types.int64, lambda e: e.builder.lshr(e.word(0), e.word(1)))
def unsigned_shift(value: int, places: int) -> int:
    return (int(value) % (1 << 64)) >> places


@lowered(types.int64, lambda e: e.compared("=="))
def cards_at(table: Array, value: int) -> int:
    """The cards whose entry is `value`."""
    return as_card_set(table == value)


@lowered(types.int64, lambda e: e.compared("<"))
def cards_under(table: Array, value: int) -> int:
    """The cards whose entry is less than `value`."""
    return as_card_set(table < value)


@lowered(types.int64, lambda e: e.in_threes())
def cards_in_threes(table: Array, value: int) -> int:
    """The cards whose entry is `value`, or 3 more, or 6 more, and so on."""
    beyond = table - np.int8(value)
    return as_card_set((beyond >= 0) & (beyond % 3 == 0))


@lowered(types.none, lambda e: e.store(_WORD(0), LANES, e.assigned))
def assign(table: Array, cards: int, value: int) -> None:
    table[members_of(cards)] = value


@lowered(types.none, lambda e: e.store(_WORD(0), LANES, e.increased))
def increase(table: Array, cards: int, amount: int) -> None:
    table[members_of(cards)] += np.int8(amount)


@lowered(types.none, lambda e: e.store(_WORD(0), LANES, e.looked_up))
def look_up(table: Array, places: Array, row: Array) -> None:
    """Give each card the entry of a row of 16 that its own, from 0 to 127, names modulo 16."""
    table[:] = row[places & 15]


@lowered(types.none, lambda e: e.ones(52))
def write_cards(out: Array, start: int, cards: int) -> None:
    """Write 52 values: 1 for each card of the set, else 0."""
    out[start : start + 52] = members_of(cards, 52)


@lowered(types.none, lambda e: e.ones(13))
def write_ranks(out: Array, start: int, ranks: int) -> None:
    """Write 13 values: 1 for each rank of the set, else 0."""
    out[start : start + 13] = members_of(ranks, 13)


@lowered(types.none, lambda e: e.store(e.word(1), 52, e.copied))
def write_table(out: Array, start: int, table: Array, cards: int) -> None:
    """Write 52 values: the table's entry for each card of the set, else 0."""
    out[start : start + 52] = table[:52] * members_of(cards, 52)


@lowered(types.int8[::1], lambda e: e.stack_array(types.int8[::1]))
def scratch_table() -> Array:
    """An unfilled card table on the caller's stack, so never to be returned."""
    return np.empty(LANES, np.int8)


@lowered(types.int64[::1], lambda e: e.stack_array(types.int64[::1]))
def scratch() -> Array:
    """Get a small working array in compiled code, which cannot allocate one.

    Returns:
        An array of 64 int64 with arbitrary values. It lies on the caller's stack, so the caller
        must not return it.
    """
    return np.empty(LANES, np.int64)


@lowered(None, lambda e: e.stack_record())
def scratch_copy(record: R) -> R:
    """Copy a game's record in compiled code, for example to try a move.

    Args:
        record: The record to copy.

    Returns:
        The copy. It lies on the caller's stack, so the caller must not return it.
    """
    copy: R = np.array([record])[0]
    return copy


@lowered(types.none, lambda e: e.overwrite())
def copy_record(target: Any, source: Any) -> None:
    for name in target.dtype.names:
        target[name] = source[name]


@lowered(types.none, lambda e: e.prefetch())
def prefetch(array: Array, start: int, size: int) -> None:
    """Ask the processor to fetch so many elements for later use. They need not exist."""


@lowered(types.int64, lambda e: e.matching_words())
def places_of(words: Array, start: int, value: int) -> int:
    """Which of the `SPAN` int64 from `start` on equal the value: a bit for each."""
    return as_card_set(words[start : start + SPAN] == value)


@lowered(types.int64, lambda e: e.record_word())
def word_of(record: Any, index: int) -> int:
    """Eight of a record's bytes as one number."""
    return int(np.frombuffer(record.tobytes(), np.int64)[index])


@lowered(types.int64, lambda e: e.builder.load_atomic(e.shared_word(), "acquire", 8))
def read_shared(words: Array, index: int) -> int:
    """Read an int64 that another thread may write at any time."""
    return int(words[index])


@lowered(types.none, lambda e: e.publish())
def write_shared(words: Array, index: int, value: int) -> None:
    words[index] = value


@lowered(types.int64, lambda e: e.take_next())
def take_number(words: Array, index: int) -> int:
    """Read a counter and raise it by 1, so that no two threads get the same number."""
    words[index] += 1
    return int(words[index]) - 1
