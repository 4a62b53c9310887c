"""The positions that a game has been in, for `no_repeat` and for agents that keep out of loops.

A game's history is one row of int64: its stage, a count, a Bloom filter and the fingerprints.
Only the current stage is kept, since no position from before it can come back.
"""

import numpy as np

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import SPAN, last, places_of, prefetch
from card_envs.compiled.records import CACHE_LINE

_STAGE, _COUNT, _FILTER = range(3)
_FILTER_WORDS = 32
HEADER = _FILTER + _FILTER_WORDS
NEVER = -1
_LINE = CACHE_LINE // 8  # A row may start anywhere in a cache line, so one line more is fetched.
NO_HISTORY = np.zeros(0, np.int64)


def new_histories(games: int, positions: int) -> Array:
    """Make the arrays in which `sim` records past positions, for the option `no_repeat`.

    Args:
        games: The number of games.
        positions: How many positions each history can hold. When a history is full, later
            positions are not recorded.

    Returns:
        An int64 array with one empty history in each row.
    """
    return np.zeros((games, HEADER + positions), np.int64)


def longest(histories: Array) -> int:
    """The most positions that any of these histories holds."""
    return int(histories[:, _COUNT].max(initial=0))


@rule
def fetch_header(history: Array) -> None:
    """Ask the processor for the header, ahead of its use."""
    prefetch(history, 0, HEADER + _LINE)


@rule
def fetch_latest(history: Array) -> None:
    """Ask for the newest positions. It reads the header, so that should have been fetched."""
    prefetch(history, HEADER + history[_COUNT] - SPAN, SPAN + _LINE)


@rule
def forget(history: Array) -> None:
    for place in range(HEADER):
        history[place] = 0


@rule
def rewind(history: Array, positions: int) -> None:
    """Keep the first so many positions. If it has fewer, blanks make up the number."""
    if positions == 0:
        forget(history)
    for place in range(history[_COUNT], positions):
        history[HEADER + place] = 0
    history[_COUNT] = positions


@rule
def _filter_bit(fingerprint: int) -> tuple[int, int]:
    # Bit 63 is left out, so that the rules also run uncompiled.
    word = (fingerprint >> 8) & (_FILTER_WORDS - 1)
    return _FILTER + word, 1 << min(int(fingerprint & 63), 62)


@rule
def remember(history: Array, stage: int, fingerprint: int) -> None:
    """Add a position, if the row has room."""
    if history[_STAGE] != stage:
        forget(history)
        history[_STAGE] = stage
    if HEADER + history[_COUNT] < len(history):
        word, bit = _filter_bit(fingerprint)
        history[word] |= bit
        history[HEADER + history[_COUNT]] = fingerprint
        history[_COUNT] += 1


@rule
def last_visit(history: Array, fingerprint: int) -> int:
    """How many positions came before the latest visit to this one, or NEVER."""
    word, bit = _filter_bit(fingerprint)
    if history[word] & bit:
        # Newest first: most repeats undo a recent move. The last span may reach into the header.
        for start in range(history[_COUNT] - SPAN, -SPAN, -SPAN):
            found = places_of(history, HEADER + start, fingerprint)
            if found:
                return max(start + last(found), NEVER)
    return NEVER


@rule
def has_seen(history: Array, fingerprint: int) -> bool:
    """Most repeats are among the newest positions, where finding them takes no branch."""
    older = history[_COUNT] - SPAN
    in_header = max(-older, 0)
    is_recent = (places_of(history, HEADER + older, fingerprint) >> in_header) != 0
    word, bit = _filter_bit(fingerprint)
    if (history[word] & bit != 0) & (older > 0) & (not is_recent):
        return last_visit(history, fingerprint) != NEVER
    return bool(is_recent)


@rule
def positions_in(history: Array) -> int:
    return int(history[_COUNT]) if len(history) else 0
