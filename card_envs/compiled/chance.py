"""Random numbers and shuffles that are the same on every machine.

Nothing here has hidden state: a number is a function of a key, and `branch` makes new keys.
"""

from card_envs.compiled.functions import routine, rule
from card_envs.compiled.primitives import scratch, unsigned_shift, wrapping_add, wrapping_multiply
from card_envs.compiled.records import Array

# SplitMix64's constants (Steele, Lea and Flood, 2014), as signed numbers.
_STRIDE = 0x9E3779B97F4A7C15 - (1 << 64)
_FIRST_FACTOR = 0xBF58476D1CE4E5B9 - (1 << 64)
_SECOND_FACTOR = 0x94D049BB133111EB - (1 << 64)


@rule
def scramble(value: int) -> int:
    """A one-to-one mix of 64 bits."""
    value = wrapping_multiply(value ^ unsigned_shift(value, 30), _FIRST_FACTOR)
    value = wrapping_multiply(value ^ unsigned_shift(value, 27), _SECOND_FACTOR)
    return value ^ unsigned_shift(value, 31)


@rule
def branch(key: int, index: int) -> int:
    """Derive a new random key from a key. The same arguments always give the same result.

    Args:
        key: A random key, which is any int64.
        index: Which of the key's branches to take. Different indices give independent keys.

    Returns:
        The new key.
    """
    return scramble(wrapping_add(key, wrapping_multiply(wrapping_add(index, 1), _STRIDE)))


@rule
def below(key: int, limit: int) -> int:
    """Turn a random key into a uniformly random whole number. The bias is under 2**-33.

    Args:
        key: A random key. Use a new one from `branch` for each number.
        limit: How many outcomes there are, at most 32,768.

    Returns:
        A number from 0 to `limit - 1`.
    """
    return unsigned_shift(key, 16) * int(limit) >> 48


@rule
def fraction(key: int) -> float:
    """A number from 0 up to 1."""
    return unsigned_shift(key, 11) / (1 << 53)


@rule
def _partner(key: int, place: int) -> int:
    """The place that a shuffle swaps this one with."""
    return below(branch(key, place), place + 1)


@routine
def shuffle(values: Array, size: int, key: int) -> None:
    """Shuffle the first `size` values."""
    for place in range(size - 1, 0, -1):
        other = _partner(key, place)
        values[place], values[other] = values[other], values[place]


@routine
def shuffle_deck(deck: Array, key: int) -> None:
    """Write the 52 cards as `shuffle` would leave them."""
    partners = scratch()
    for place in range(56):  # In a loop of their own, they are drawn eight at a time.
        partners[place] = _partner(key, place)
    for card in range(52):
        deck[card] = card
    for place in range(51, 0, -1):
        other = partners[place] & 63
        deck[place], deck[other] = deck[other], deck[place]


@routine
def microsoft_deck(deck: Array, number: int) -> None:
    """The deck of Microsoft FreeCell's deal of this number, in the order of dealing."""
    undealt = scratch()
    for place in range(52):
        undealt[place] = 13 * (place % 4) + place // 4
    state = int(number)
    for place in range(52):
        state = (state * 214013 + 2531011) & 0x7FFFFFFF
        left = 52 - place
        pick = (state >> 16) % left
        deck[place] = undealt[pick]
        undealt[pick] = undealt[left - 1]
