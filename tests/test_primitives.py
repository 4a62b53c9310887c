"""The primitives have other code on other processors. Each must mean what its Python does."""

import os
import subprocess
import sys

import pytest

CHECK = """
import numba, numpy as np
from card_envs.compiled.rank_rows import *
from card_envs.compiled.primitives import *
from card_envs.compiled.vectors import rank_row, store

def use_all(cards, table, value, out):
    write_cards(out, 0, cards)
    write_ranks(out, 52, cards)
    write_table(out, 65, table, cards)
    found = cards_at(table, value), cards_under(table, value), cards_in_threes(table, value)
    assign(table, cards >> 3, value)
    increase(table, cards >> 5, -value)
    assign_ranks(table, cards >> 7, value)
    store(table, 16, rank_row(table, 3) + value)
    write_row(out, 117, table)
    count_ranks(out[130:], cards)
    write_whole_row(out, 143, table)
    write_flags(out, 162, cards)
    table &= 127
    look_up(out[178:], table, out[100:116].copy())
    return found, nth(cards, value % count(cards))

compiled, random = numba.njit(use_all), np.random.default_rng(0)
for _ in range(300):
    cards, value = int(random.integers(1, 2**52)), int(random.integers(26))
    tables = random.integers(-5, 40, 64, np.int8)[None].repeat(2, axis=0)
    outs = np.full((2, 242), 99, np.int8)
    assert compiled(cards, tables[0], value, outs[0]) == use_all(cards, tables[1], value, outs[1])
    assert (tables[0] == tables[1]).all() and (outs[0] == outs[1]).all()

find = numba.njit(lambda words, start, value: places_of(words, start, value))
words = random.integers(3, size=80) << 20
for row in (words, words[::2], words.astype(np.int32)):
    for start in range(20):
        assert find(row, start, 1 << 20) == places_of(row, start, 1 << 20)
"""


@pytest.mark.slow
@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["this", "generic"])
def test_each_primitive_does_what_its_python_says(processor):
    command = [sys.executable, "-c", CHECK]
    done = subprocess.run(command, env=os.environ | processor, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
