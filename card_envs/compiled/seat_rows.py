"""A *seat row* holds a small number for each seat, and turns to an observer in one instruction."""

from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from card_envs.compiled.functions import primitive
from card_envs.compiled.records import Array

WIDTH = 16
SeatRow = Annotated[Array, (np.int8, WIDTH)]
# The seats in the order in which one of them counts them, by number of players and observer.
SEEN_FROM = np.array(
    [
        [(seat + np.arange(WIDTH)) % max(players, 1) for seat in range(WIDTH)]
        for players in range(WIDTH)
    ],
    np.int8,
)

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_ROW = ir.VectorType(_BYTE, WIDTH)


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def address(index: int, start: Any) -> Any:
        array = context.make_array(signature.args[index])(context, builder, values[index])
        if context.enable_boundscheck:
            end = builder.add(start, _WORD(WIDTH - 1))
            cgutils.do_boundscheck(context, builder, end, array.nitems)
        return builder.bitcast(builder.gep(array.data, [start]), _ROW.as_pointer())

    row, order = (builder.load(address(index, _WORD(0)), align=1) for index in (2, 3))
    turned = _ROW(None)
    for lane in map(_WORD, range(WIDTH)):  # LLVM makes one byte shuffle of this.
        value = builder.extract_element(row, builder.extract_element(order, lane))
        turned = builder.insert_element(turned, value, lane)
    start = context.cast(builder, values[1], signature.args[1], types.int64)
    builder.store(turned, address(0, start), align=1)
    return context.get_dummy_value()


@primitive(types.none, _emit)
def write_seats(out: Array, start: int, row: Array, order: Array) -> None:
    """Write 16 values: the row's, in an order from `SEEN_FROM`. The arrays are contiguous int8."""
    out[start : start + WIDTH] = row[order]
