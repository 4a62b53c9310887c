"""The dense layer and the recurrent cell, forward and backward.

Activations are flat arrays of rows, and every row is a whole number of blocks.
"""

from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array, routine, rule
from card_envs.compiled.vectors import (
    BLOCK,
    Vector,
    filled,
    load,
    square_root,
    store,
    where_positive,
)


class Dense(NamedTuple):
    """A matrix [inputs, outputs] in the row of weights, and its bias as one more row."""

    start: int
    inputs: int
    outputs: int


@rule
def zeros() -> Vector:
    return filled(0, np.float32)


@rule
def add_to(array: Array, start: int, vector: Vector) -> None:
    store(array, start, load(array, start) + vector)


@rule
def clear(array: Array, size: int) -> None:
    for start in range(0, size, BLOCK):
        store(array, start, zeros())


@rule
def copy(target: Array, source: Array) -> None:
    for start in range(0, len(source), BLOCK):
        store(target, start, load(source, start))


@rule
def _product(x: Array, start: int, size: int, matrix: Array, at: int, stride: int) -> Vector:
    """One block of a row times a matrix. Two sums run side by side, since each waits on itself."""
    even = odd = zeros()
    for place in range(start, start + size, 4):
        even = even + load(matrix, at) * x[np.uintp(place)]
        odd = odd + load(matrix, at + stride) * x[np.uintp(place + 1)]
        even = even + load(matrix, at + 2 * stride) * x[np.uintp(place + 2)]
        odd = odd + load(matrix, at + 3 * stride) * x[np.uintp(place + 3)]
        at += 4 * stride
    return even + odd


@rule
def dense(weights: Array, layer: Dense, x: Array, row: int, block: int) -> Vector:
    """The layer's outputs from `block` on, for one row of `x`."""
    start, inputs, outputs = layer
    bias = load(weights, start + inputs * outputs + block)
    return bias + _product(x, row * inputs, inputs, weights, start + block, outputs)


@rule
def transpose(weights: Array, layer: Dense, transposed: Array) -> None:
    start, inputs, outputs = layer
    for row in range(inputs):
        for column in range(outputs):
            weight = weights[np.uintp(start + row * outputs + column)]
            transposed[np.uintp(start + column * inputs + row)] = weight


@routine
def dense_backward(
    transposed: Array, layer: Dense, x: Array, d_y: Array, rows: int, d_x: Array, gradient: Array
) -> None:
    """Add to the gradient of the layer's weights, and to that of its inputs."""
    start, inputs, outputs = layer
    for block in range(0, outputs, BLOCK):
        for column in range(0, inputs, 4):  # Four rows of the matrix stay in registers.
            at = start + column * outputs + block
            a, b = load(gradient, at), load(gradient, at + outputs)
            c, d = load(gradient, at + 2 * outputs), load(gradient, at + 3 * outputs)
            for row in range(rows):
                error, place = load(d_y, row * outputs + block), row * inputs + column
                a, b = a + error * x[np.uintp(place)], b + error * x[np.uintp(place + 1)]
                c, d = c + error * x[np.uintp(place + 2)], d + error * x[np.uintp(place + 3)]
            store(gradient, at, a)
            store(gradient, at + outputs, b)
            store(gradient, at + 2 * outputs, c)
            store(gradient, at + 3 * outputs, d)
        bias = zeros()
        for row in range(rows):
            bias = bias + load(d_y, row * outputs + block)
        add_to(gradient, start + inputs * outputs + block, bias)
    for row in range(rows):
        for block in range(0, inputs, BLOCK):
            back = _product(d_y, row * outputs, outputs, transposed, start + block, inputs)
            add_to(d_x, row * inputs + block, back)


@rule
def relu_backward(y: Array, d_y: Array, size: int) -> None:
    for start in range(0, size, BLOCK):
        store(d_y, start, where_positive(load(y, start), load(d_y, start), 0))


@routine
def remember(
    weights: Array, cell: Dense, x: Array, row: int, memory: Array, gates: Array, out: Array
) -> None:
    """One step of a minimal GRU (Feng and others, 2024). `out` gets `x` plus the new memory.

    The layer gives a gate and a candidate, and the gate says how far the memory moves towards the
    candidate. It opens as 1/2 + g / (2 sqrt(1 + g²)), which needs no exponential.
    """
    width = cell.inputs
    for block in range(0, width, BLOCK):
        gate, before = dense(weights, cell, x, row, block), load(memory, block)
        change = dense(weights, cell, x, row, width + block) - before
        after = before + change * (0.5 + 0.5 * gate / square_root(1 + gate * gate))
        store(gates, 2 * row * width + block, gate)
        store(gates, (2 * row + 1) * width + block, change)
        store(memory, block, after)
        store(out, row * width + block, load(x, row * width + block) + after)


@routine
def remember_backward(width: int, memories: int, rows: int, d_out: Array, gates: Array) -> None:
    """Go back through time, and replace `gates` by the gradient of the cell's layer's outputs.

    The rows take turns among so many `memories`.
    """
    for memory in range(memories):
        for block in range(0, width, BLOCK):
            d_memory = zeros()
            for row in range(rows - 1 - memory, -1, -memories):
                at = 2 * row * width + block
                gate, change = load(gates, at), load(gates, at + width)
                inverse = 1 / square_root(1 + gate * gate)
                d_memory = d_memory + load(d_out, row * width + block)
                d_candidate = d_memory * (0.5 + 0.5 * gate * inverse)
                store(gates, at, d_memory * change * (0.5 * inverse * inverse * inverse))
                store(gates, at + width, d_candidate)
                d_memory = d_memory - d_candidate
