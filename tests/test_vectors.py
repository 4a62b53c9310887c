"""Vectors have other code on other processors. Each operation must mean what its Python does."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite.binding
import numba
import numpy as np
import pytest

from card_envs.compiled.primitives import LANES, take_number
from card_envs.compiled.vectors import (
    BLOCK,
    LINE,
    at_least,
    at_most,
    card_row,
    choose,
    convert,
    filled,
    gather,
    load,
    load_line,
    square_root,
    store,
    total,
    where_positive,
    write_row,
)

ROWS = 12


def use_floats(values, start, out, whole, short):
    a, b = load(values, start), load(values, start + BLOCK)
    store(out[0], 1, a + b)
    store(out[1], 1, a - b)
    store(out[2], 1, a * b + a)  # Rounded twice, not fused.
    store(out[3], 1, a / (b * b + 1))
    store(out[4], 1, 3 - 0.1 * a / 7)
    store(out[5], 1, at_least(a, b))
    store(out[6], 1, at_most(at_least(a, -0.3), 20))
    store(out[7], 1, at_most(a, b))
    store(out[8], 1, where_positive(a, b, a * 0.1))
    store(out[9], 1, square_root(a * a + 2))
    store(out[10], 1, filled(0.1, np.float32))
    store(out[11], 1, load_line(values, start) * 3 - load_line(values, start + LINE))
    store(whole, 1, convert(a, np.int32))
    store(short, 1, convert(b, np.int16))
    return total(a * 0.1)


def use_whole_numbers(values, start, out, wider, floats):
    a, b = load(values, start), load(values, start + BLOCK)
    store(out[0], 1, a + b)
    store(out[1], 1, 5 - a * b)
    store(out[2], 1, at_least(a, 0) + filled(-7, np.int16))
    store(out[3], 1, at_most(a, b))
    store(wider, 1, where_positive(a, convert(b, np.int32) * 40_001, 0))
    store(floats, 1, convert(load(wider, 1), np.float32))


def use_card_rows(values, start, cards, out, wider):
    a, b = card_row(values, start), card_row(values, start + LANES)
    store(out[0], 1, a + 3 * b - (cards % 2 == 1))
    store(out[1], 1, at_most(at_least(a, b), 50))
    store(out[2], 1, choose(cards, a, b))
    store(out[3], 1, choose(cards, -1, b))
    store(out[4], 1, choose(cards, 1, 0))
    store(out[5], 1, gather(a, b))
    write_row(out[6], 1, a)
    write_row(out[7], 1, 5)
    store(wider, 1, convert(a, np.int16))


def take_two(words):
    return take_number(words, 1), take_number(words, 1)


def untouched(dtype, *rows):
    return np.full((*rows, LANES + 2), 99, dtype)


def arguments_for(function, random):
    start = int(random.integers(8))
    if function is use_floats:
        values = random.normal(0, 100, 80)
        values[::3] = random.integers(-4, 5, 27) / 2  # Zeros, equals, and ties for the rounding.
        outs = untouched(np.float32, ROWS), untouched(np.int32), untouched(np.int16)
        return values.astype(np.float32), start, *outs
    if function is use_whole_numbers:
        values = random.integers(-(2**15), 2**15, 80, np.int16)
        values[::7] = 0
        return values, start, untouched(np.int16, ROWS), untouched(np.int32), untouched(np.float32)
    if function is use_card_rows:
        values, cards = random.integers(-128, 128, 140, np.int8), int(random.integers(2**52))
        return values, start, cards, untouched(np.int8, ROWS), untouched(np.int16)
    return (random.integers(2**40, size=3),)


USES = use_floats, use_whole_numbers, use_card_rows, take_two


@pytest.mark.slow
@pytest.mark.parametrize("function", USES)
def test_each_operation_does_what_its_python_says(function):
    compiled = numba.njit(function)
    for seed in range(100):
        given, plain = (arguments_for(function, np.random.default_rng(seed)) for _ in range(2))
        assert compiled(*given) == function(*plain)
        for found, expected in zip(given, plain, strict=True):
            np.testing.assert_array_equal(found, expected)


@pytest.mark.slow
@pytest.mark.parametrize("features", ["", "+avx2"])
def test_a_processor_with_fewer_vector_extensions_gets_the_same(features):
    """`gather` has three forms. That for AVX-512 VBMI runs above, on a processor that has it."""
    if features and not llvmlite.binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    script = """
from tests.test_vectors import USES, test_each_operation_does_what_its_python_says as check
for function in USES:
    check(function)
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("reach", "size"),
    [
        pytest.param(lambda row, start: store(row, 0, load(row, start)), BLOCK, id="load"),
        pytest.param(lambda row, start: store(row, 0, load_line(row, start)), LINE, id="load_line"),
        pytest.param(lambda row, start: store(row, 0, card_row(row, start)), LANES, id="card_row"),
        pytest.param(lambda row, start: store(row, start, load(row, 0)), BLOCK, id="store"),
        pytest.param(lambda row, start: write_row(row, start, 1), 52, id="write_row"),
    ],
)
def test_bounds_checks_cover_both_ends_of_a_vector(reach, size):
    checked, row = numba.njit(reach, boundscheck=True), np.zeros(300, np.int8)[100:200]
    checked(row, len(row) - size)
    for start in (-1, len(row) - size + 1):
        with pytest.raises(IndexError):
            checked(row, start)


@pytest.mark.slow
def test_no_two_threads_take_the_same_number():
    @numba.njit(nogil=True)
    def take_many(counter, taken):
        for place in range(len(taken)):
            taken[place] = take_number(counter, 0)

    counter, taken = np.zeros(1, np.int64), np.zeros((3, 10**6), np.int64)
    take_many(counter, taken[0, :0])
    with ThreadPoolExecutor(len(taken)) as pool:
        list(pool.map(take_many, [counter] * len(taken), taken))
    assert np.array_equal(np.sort(taken, axis=None), np.arange(taken.size))
