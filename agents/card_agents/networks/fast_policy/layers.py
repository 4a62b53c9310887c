"""The dense layer and the recurrent cell, forward and backward.

Activations are flat arrays of rows, and every row is a whole number of cache lines.
"""

import math
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array, routine, rule
from card_envs.compiled.records import CACHE_LINE
from card_envs.compiled.vectors import (
    LINE,
    Vector,
    load_line,
    square_root,
    store,
    where_positive,
)

_ZEROS = np.zeros(LINE, np.float32)


class Dense(NamedTuple):
    """A matrix [inputs, outputs] in the row of weights, and its bias as one more row."""

    start: int
    inputs: int
    outputs: int


def floats(*shape: int) -> Array:
    """Zeros that start on a cache line. They take no memory until they are written."""
    room = np.zeros(math.prod(shape) + CACHE_LINE // 4, np.float32)
    return room[-room.ctypes.data % CACHE_LINE // 4 :][: math.prod(shape)].reshape(shape)


@rule
def zeros() -> Vector:
    return load_line(_ZEROS, 0)


@rule
def add_to(array: Array, start: int, vector: Vector) -> None:
    store(array, start, load_line(array, start) + vector)


@rule
def clear(array: Array, size: int) -> None:
    for start in range(0, size, LINE):
        store(array, start, zeros())


@rule
def copy(target: Array, source: Array) -> None:
    for start in range(0, len(source), LINE):
        store(target, start, load_line(source, start))


@rule
def exp_of_negative(x: Vector) -> Vector:
    """Taylor's series at x / 32, squared five times. It holds from -30 to 0."""
    x = x * (1 / 32)
    square = x * x
    y = (1 / 24 + x * (1 / 120)) + square * (1 / 720 + x * (1 / 5040))
    y = 1 + (x + square * ((1 / 2 + x * (1 / 6)) + square * y))
    for _ in range(5):
        y = y * y
    return y


@rule
def _product(x: Array, start: int, size: int, matrix: Array, at: int, stride: int) -> Vector:
    """One line of a row times a matrix. Four sums run side by side, as each waits on itself."""
    a = b = c = d = zeros()
    for line in range(start, start + size, LINE):
        for offset in range(0, LINE, 4):
            place = line + offset
            a = a + load_line(matrix, at) * x[np.uintp(place)]
            b = b + load_line(matrix, at + stride) * x[np.uintp(place + 1)]
            c = c + load_line(matrix, at + 2 * stride) * x[np.uintp(place + 2)]
            d = d + load_line(matrix, at + 3 * stride) * x[np.uintp(place + 3)]
            at += 4 * stride
    return (a + b) + (c + d)


@rule
def dense(weights: Array, layer: Dense, x: Array, row: int, line: int) -> Vector:
    """The layer's outputs from `line` on, for one row of `x`."""
    start, inputs, outputs = layer
    bias = load_line(weights, start + inputs * outputs + line)
    return bias + _product(x, row * inputs, inputs, weights, start + line, outputs)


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
    for line in range(0, outputs, LINE):
        for column in range(0, inputs, 4):  # Four rows of the matrix stay in registers.
            at = start + column * outputs + line
            a, b = load_line(gradient, at), load_line(gradient, at + outputs)
            c, d = load_line(gradient, at + 2 * outputs), load_line(gradient, at + 3 * outputs)
            for row in range(rows):
                error, place = load_line(d_y, row * outputs + line), row * inputs + column
                a, b = a + error * x[np.uintp(place)], b + error * x[np.uintp(place + 1)]
                c, d = c + error * x[np.uintp(place + 2)], d + error * x[np.uintp(place + 3)]
            store(gradient, at, a)
            store(gradient, at + outputs, b)
            store(gradient, at + 2 * outputs, c)
            store(gradient, at + 3 * outputs, d)
        bias = zeros()
        for row in range(rows):
            bias = bias + load_line(d_y, row * outputs + line)
        add_to(gradient, start + inputs * outputs + line, bias)
    for row in range(rows):
        for line in range(0, inputs, LINE):
            back = _product(d_y, row * outputs, outputs, transposed, start + line, inputs)
            add_to(d_x, row * inputs + line, back)


@rule
def relu_backward(y: Array, d_y: Array, size: int) -> None:
    for start in range(0, size, LINE):
        # Choosing between d_y and 0 would become a masked store, which is slow with AVX2.
        slope = where_positive(load_line(y, start), zeros() + 1, 0)
        store(d_y, start, load_line(d_y, start) * slope)


@routine
def remember(
    weights: Array, cell: Dense, x: Array, row: int, memory: Array, gates: Array, out: Array
) -> None:
    """One step of a minimal GRU (Feng and others, 2024). `out` gets `x` plus the new memory.

    The layer gives a gate and a candidate, and the gate says how far the memory moves towards the
    candidate. It opens as 1/2 + g / (2 sqrt(1 + g²)), which needs no exponential.
    """
    width = cell.inputs
    for line in range(0, width, LINE):
        gate, before = dense(weights, cell, x, row, line), load_line(memory, line)
        change = dense(weights, cell, x, row, width + line) - before
        after = before + change * (0.5 + 0.5 * gate / square_root(1 + gate * gate))
        store(gates, 2 * row * width + line, gate)
        store(gates, (2 * row + 1) * width + line, change)
        store(memory, line, after)
        store(out, row * width + line, load_line(x, row * width + line) + after)


@routine
def remember_backward(width: int, memories: int, rows: int, d_out: Array, gates: Array) -> None:
    """Go back through time, and replace `gates` by the gradient of the cell's layer's outputs.

    The rows take turns among so many `memories`.
    """
    for memory in range(memories):
        for line in range(0, width, LINE):
            d_memory = zeros()
            for row in range(rows - 1 - memory, -1, -memories):
                at = 2 * row * width + line
                gate, change = load_line(gates, at), load_line(gates, at + width)
                inverse = 1 / square_root(1 + gate * gate)
                d_memory = d_memory + load_line(d_out, row * width + line)
                d_candidate = d_memory * (0.5 + 0.5 * gate * inverse)
                store(gates, at, d_memory * change * (0.5 * inverse * inverse * inverse))
                store(gates, at + width, d_candidate)
                d_memory = d_memory - d_candidate
