"""Vectors that compiled code keeps in registers. In plain Python they are NumPy arrays.

They take `+`, `-`, `*` and `/`, with each other or with a number. A *block* has 32 lanes of any
type, a *card row* has 64 of int8, and a *rank row* 16. Every operation is rounded alone and in a
fixed order, so all processors get the same result.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from card_envs.compiled.functions import F, primitive
from card_envs.compiled.primitives import LANES, Emitter, members_of
from card_envs.compiled.rank_rows import ROW
from card_envs.compiled.records import Array

Vector = Any
BLOCK, LINE = 32, 16

_INDEX, _WORD = ir.IntType(32), ir.IntType(64)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"vector({dtype}, {lanes})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.lanes))


_CARD_ROW = _VectorType(types.int8, LANES)


class _Vectors(Emitter):
    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        super().__init__(context, builder, signature, values)
        self.result = signature.return_type

    def vector(self, index: int, like: _VectorType | None = None) -> Any:
        """An argument. A number fills every lane of a vector like the result."""
        value, kind = self.arguments[index]
        if isinstance(kind, _VectorType):
            return value
        like = like or self.result
        number = self.context.cast(self.builder, value, kind, like.dtype)
        empty = self.context.get_value_type(like)(None)
        return self.lanes(self.builder.insert_element(empty, number, _INDEX(0)), [0] * like.lanes)

    def place(self, start: Any, vector_type: Any) -> Any:
        value, kind = self.arguments[0]
        if kind.ndim != 1 or kind.layout != "C":
            raise TypeError(f"expected a contiguous row, not {kind}")
        array = self.context.make_array(kind)(self.context, self.builder, value)
        if self.context.enable_boundscheck:
            for place in (start, self.builder.add(start, _WORD(vector_type.count - 1))):
                cgutils.do_boundscheck(self.context, self.builder, place, array.nitems)
        return self.builder.bitcast(self.builder.gep(array.data, [start]), vector_type.as_pointer())

    def loaded(self) -> Any:
        vector_type = self.context.get_value_type(self.result)
        return self.builder.load(self.place(self.word(1), vector_type), align=1)

    def stored(self) -> Any:
        vector, kind = self.arguments[2]
        if kind.dtype != self.arguments[0][1].dtype:
            raise TypeError(f"{kind} does not fit {self.arguments[0][1]}")
        self.builder.store(vector, self.place(self.word(1), vector.type), align=1)
        return self.context.get_dummy_value()

    def written(self) -> Any:
        row = self.vector(2, _CARD_ROW)
        return self.store(self.word(1), 52, lambda cards: self.lanes(row, list(cards)))

    def arithmetic(self, name: str) -> Any:
        is_float = isinstance(self.result.dtype, types.Float)
        instruction = getattr(self.builder, f"f{name}" if is_float else name)
        return instruction(self.vector(0), self.vector(1))

    def holds(self, relation: str, left: Any, right: Any) -> Any:
        if isinstance(left.type.element, ir.IntType):
            return self.builder.icmp_signed(relation, left, right)
        return self.builder.fcmp_ordered(relation, left, right)

    def extreme(self, relation: str) -> Any:
        left, right = self.vector(0), self.vector(1)
        return self.builder.select(self.holds(relation, left, right), left, right)

    def gated(self) -> Any:
        gate = self.vector(0)
        is_open = self.holds(">", gate, gate.type(None))
        return self.builder.select(is_open, self.vector(1), self.vector(2))

    def of_floats(self, name: str, vector: Any) -> Any:
        kind = ir.FunctionType(vector.type, [vector.type])
        name = f"llvm.{name}.v{vector.type.count}f32"
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, kind, name), [vector]
        )

    def converted(self) -> Any:
        (vector, kind), builder = self.arguments[0], self.builder
        target = self.context.get_value_type(self.result)
        if isinstance(kind.dtype, types.Float):
            return builder.fptosi(self.of_floats("rint", vector), target)
        if isinstance(self.result.dtype, types.Float):
            return builder.sitofp(vector, target)
        return builder.sext(vector, target)

    def summed(self) -> Any:
        vector = self.vector(0)
        while (half := vector.type.count // 2) > 0:
            low, high = [*range(half)], [*range(half, 2 * half)]
            vector = self.builder.fadd(self.lanes(vector, low), self.lanes(vector, high))
        return self.builder.extract_element(vector, _INDEX(0))

    def joined(self, piece: Callable[[range], Any]) -> Any:
        """A card row from its two halves, each of which fits one AVX2 register."""
        order = ir.VectorType(_INDEX, LANES)([*range(LANES)])
        return self.builder.shuffle_vector(piece(range(32)), piece(range(32, 64)), order)

    def by_set(self, cards: range) -> Any:
        inside, outside = (self.lanes(self.vector(index), [*cards]) for index in (1, 2))
        return self.builder.select(self.flags(0, cards), inside, outside)

    def gathered(self) -> Any:
        if "+avx512vbmi" in self.features:
            return self.x86("avx512.permvar.qi.512", self.vector(0), self.vector(1))
        return self.joined(self.half_gathered)

    def half_gathered(self, cards: range) -> Any:
        builder, row, places = self.builder, self.vector(0), self.lanes(self.vector(1), [*cards])
        places = builder.and_(places, places.type([LANES - 1] * len(cards)))
        found = places.type(None)
        if not self.has_avx2:
            for lane in map(_INDEX, range(len(cards))):
                value = builder.extract_element(row, builder.extract_element(places, lane))
                found = builder.insert_element(found, value, lane)
            return found
        # If it can see where these come from, LLVM may move them one lane at a time.
        places = self.opaque(places)
        halves = [self.opaque(self.lanes(row, [*range(start, start + 32)])) for start in (0, 32)]
        for start in range(0, LANES, 16):  # The instruction picks among 16.
            sixteen = self.lanes(halves[start // 32], [*range(start % 32, start % 32 + 16)] * 2)
            is_here = builder.icmp_signed(">=", places, places.type([start] * len(cards)))
            found = builder.select(is_here, self.x86("avx2.pshuf.b", sixteen, places), found)
        return found


def _lowered(result: Any, body: Callable[[_Vectors], Any]) -> Callable[[F], F]:
    return primitive(result, lambda *call: body(_Vectors(*call)))


def _define_operator(function: Any, instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        vectors = {kind for kind in (left, right) if isinstance(kind, _VectorType)}
        return vectors.pop() if len(vectors) == 1 else None

    type_callable(function)(lambda context: result)
    others = types.Number, types.Boolean
    pairs = [(_VectorType, other) for other in others] + [(other, _VectorType) for other in others]
    for pair in [(_VectorType, _VectorType), *pairs]:
        lower_builtin(function, *pair)(lambda *call: _Vectors(*call).arithmetic(instruction))


for _name, _instruction in {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div"}.items():
    _define_operator(getattr(operator, _name), _instruction)


@_lowered(lambda array, start: _VectorType(array.dtype, BLOCK), lambda e: e.loaded())
def load(array: Array, start: int) -> Vector:
    """The block from this place on."""
    return array[start : start + BLOCK].copy()


@_lowered(lambda array, start: _VectorType(array.dtype, LINE), lambda e: e.loaded())
def load_line(array: Array, start: int) -> Vector:
    """The 16 values from this place on. Of float32, they fill one cache line."""
    return array[start : start + LINE].copy()


@_lowered(_CARD_ROW, lambda e: e.loaded())
def card_row(array: Array, start: int) -> Vector:
    """The 64 int8 from this place on."""
    return array[start : start + LANES].copy()


@_lowered(_VectorType(types.int8, ROW), lambda e: e.loaded())
def rank_row(array: Array, start: int) -> Vector:
    """The 16 int8 from this place on."""
    return array[start : start + ROW].copy()


@_lowered(types.none, lambda e: e.stored())
def store(array: Array, start: int, vector: Vector) -> None:
    array[start : start + len(vector)] = vector


@_lowered(types.none, lambda e: e.written())
def write_row(out: Array, start: int, row: Vector) -> None:
    """Write the 52 cards' values."""
    out[start : start + 52] = np.broadcast_to(row, LANES)[:52]


@_lowered(lambda number, dtype: _VectorType(dtype.dtype, BLOCK), lambda e: e.vector(0))
def filled(number: float, dtype: Any) -> Vector:
    """A block with this number in every lane."""
    return np.full(BLOCK, number, dtype)


@_lowered(None, lambda e: e.extreme(">"))
def at_least(vector: Vector, low: Vector) -> Vector:
    return np.asarray(np.where(vector > low, vector, low), vector.dtype)


@_lowered(None, lambda e: e.extreme("<"))
def at_most(vector: Vector, high: Vector) -> Vector:
    return np.asarray(np.where(vector < high, vector, high), vector.dtype)


@_lowered(lambda gate, inside, outside: inside, lambda e: e.gated())
def where_positive(gate: Vector, inside: Vector, outside: Vector) -> Vector:
    return np.asarray(np.where(gate > 0, inside, outside), inside.dtype)


@_lowered(None, lambda e: e.of_floats("sqrt", e.vector(0)))
def square_root(vector: Vector) -> Vector:
    return np.sqrt(vector)


@_lowered(lambda vector, dtype: _VectorType(dtype.dtype, vector.lanes), lambda e: e.converted())
def convert(vector: Vector, dtype: Any) -> Vector:
    """From float32 to the nearest whole numbers, from those to float32, or to wider ones."""
    return (np.rint(vector) if vector.dtype.kind == "f" else vector).astype(dtype)


@_lowered(types.float32, lambda e: e.summed())
def total(vector: Vector) -> float:
    """The sum of a block of float32."""
    while len(vector) > 1:
        vector = np.add(*np.split(vector, 2))
    return float(vector[0])


@_lowered(_CARD_ROW, lambda e: e.joined(e.by_set))
def choose(cards: int, inside: Vector, outside: Vector) -> Vector:
    """A card row with `inside` for the cards of a set, and `outside` for the others."""
    return np.asarray(np.where(members_of(cards), inside, outside), np.int8)


@_lowered(_CARD_ROW, lambda e: e.gathered())
def gather(row: Vector, places: Vector) -> Vector:
    """For each lane, the value that a card row has at its place, modulo 64."""
    return row[places & (LANES - 1)]
