"""The positions that a game has been in, for `no_repeat`.

A game's history is one row of int64: its stage, a count, a Bloom filter and the fingerprints.
Only the current stage is kept, since no position from before it can come back.
"""

import numpy as np

from card_envs.compiled import Array, rule

_STAGE, _COUNT, _FILTER = range(3)
_FILTER_WORDS = 32
HEADER = _FILTER + _FILTER_WORDS


def new_histories(games: int, positions: int) -> Array:
    return np.zeros((games, HEADER + positions), np.int64)


def longest(histories: Array) -> int:
    """The most positions that any of these histories holds."""
    return int(histories[:, _COUNT].max())


@rule
def forget(history: Array) -> None:
    for place in range(HEADER):
        history[place] = 0


@rule
def _filter_bit(fingerprint: int) -> tuple[int, int]:
    # Bit 63 is left out, so that the rules also run uncompiled.
    return _FILTER + (fingerprint >> 8 & _FILTER_WORDS - 1), 1 << min(int(fingerprint & 63), 62)


@rule
def remember(history: Array, stage: int, fingerprint: int) -> None:
    """Add a position. The caller sees to it that the row has room."""
    if history[_STAGE] != stage:
        forget(history)
        history[_STAGE] = stage
    word, bit = _filter_bit(fingerprint)
    history[word] |= bit
    history[HEADER + history[_COUNT]] = fingerprint
    history[_COUNT] += 1


@rule
def has_seen(history: Array, fingerprint: int) -> bool:
    word, bit = _filter_bit(fingerprint)
    if history[word] & bit:
        # Newest first: most repeats undo a recent move.
        for place in range(HEADER + history[_COUNT] - 1, HEADER - 1, -1):
            if history[place] == fingerprint:
                return True
    return False
