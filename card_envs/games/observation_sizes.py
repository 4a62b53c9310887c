"""A record's options and the size of its observation, for compiled code, which has no layouts.

The process's table holds pairs of words: a digest of some options, and the size under them.
"""

import zlib
from typing import Any

import numpy as np

from card_envs.compiled import Array, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import word_of
from card_envs.compiled.process_table import process_table


def option_bits(game_name: str, state: np.dtype[Any], names: list[str]) -> Array:
    """For each word of a record, the bits that hold options. A last word stands for the game."""
    flags = np.zeros(state.itemsize, np.uint8)
    fields: Any = state.fields
    for name in names:
        kind, start = fields[name][:2]
        flags[start : start + kind.itemsize] = 255
    return np.append(flags.view(np.int64), zlib.crc32(game_name.encode()))


def note_size(record: Any, bits: Array, size: int) -> None:
    digest, table = _digest(record, bits), process_table()
    place = _place_of(digest, table)
    table[place], table[place + 1] = digest, size


@rule
def size_of(record: Any, bits: Array) -> int:
    """0 if no size has been noted for the record's options."""
    digest, table = _digest(record, bits), process_table()
    place = _place_of(digest, table)
    return int(table[place + 1]) if table[place] == digest else 0


@rule
def is_blank(record: Any, bits: Array) -> bool:
    """Whether the record holds nothing but its options."""
    for index in range(len(bits) - 1):
        if word_of(record, index) & ~int(bits[index]):
            return False
    return True


@rule
def _digest(record: Any, bits: Array) -> int:
    digest = int(bits[len(bits) - 1])
    for index in range(len(bits) - 1):
        if bits[index]:
            digest = branch(digest ^ (word_of(record, index) & int(bits[index])), index)
    return digest


@rule
def _place_of(digest: int, table: Array) -> int:
    """Where the digest stands, or else the first free place. In a full table it displaces one."""
    place = 0
    for tried in range(0, len(table), 2):
        place = ((digest & 0xFFFE) + tried) % len(table)
        if table[place] == digest or table[place + 1] == 0:
            break
    return place
