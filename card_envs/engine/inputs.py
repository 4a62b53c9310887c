"""Checks at the door. Compiled code trusts whatever comes out of here."""

import hashlib
import numbers
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import InputError, InputTypeError
from card_envs.options import Whole

DEAL_NUMBERS = Whole(1, 2**31 - 1)
# What a softmax may be off by, in half precision too.
_ROUNDING_ON_MASKED, _ROUNDING_IN_SUM = 1e-6, 1e-2
_MOST_COUNTED = 10**9


def is_longer(values: Any, limit: int) -> bool:
    """Without a copy of a huge list, and without `len`, which fails on a huge range."""
    return isinstance(values, (list, tuple, range)) and bool(values[limit : limit + 1])


def size_of(values: Any) -> str:
    """A length for a message."""
    return f"over {_MOST_COUNTED:,}" if is_longer(values, _MOST_COUNTED) else str(len(values))


def _one_for_each(what: str, values: Any, games: int) -> Array:
    if is_longer(values, games):
        raise InputError(f"expected {what} of shape ({games},), not a list of {size_of(values)}")
    return np.asarray(values)


def read_seed(seed: Any) -> int:
    """A seed of any size as an int64."""
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        raise InputTypeError(f"a seed is a whole number from 0, not {seed!r:.60}")
    number = int(seed)
    if number < 0:
        raise InputError(f"a seed is a whole number from 0, not {number}")
    if number < 2**63:
        return number
    digest = hashlib.sha256(hex(number).encode()).digest()
    return ~(int.from_bytes(digest[:8], "little") >> 1)


def read_seeds(seed: Any, games: int) -> tuple[Array, Array, Array]:
    """For each game: its seed, its place among that seed's streams, and whether it has one."""
    if not isinstance(seed, list | tuple | range) and np.ndim(seed) == 0:
        return np.full(games, read_seed(seed), np.int64), np.arange(games), np.ones(games, bool)
    if is_longer(seed, games) or len(seed) != games:
        raise InputError(
            f"expected one seed, or one for each of {games} games, not {size_of(seed)}"
        )
    seeds = np.array([0 if each is None else read_seed(each) for each in seed], np.int64)
    return seeds, np.zeros(games, np.int64), np.array([each is not None for each in seed])


def read_action(action: Any, limit: int) -> int:
    """One action, which may be a NumPy number or an array of no dimensions."""
    if type(action) is not int:
        if not isinstance(action, np.integer):
            if is_longer(action, 1):
                raise InputError(f"expected one action, not a list of {size_of(action)}")
            array = np.asarray(action)
            if array.dtype.kind not in "iu":
                raise InputTypeError(f"an action is a whole number, not {action!r:.60}")
            if array.shape:
                raise InputError(f"expected one action, not an array of shape {array.shape}")
        action = int(action)
    if not 0 <= action < limit:
        raise InputError(f"action {action} is outside the action space, 0 to {limit - 1}")
    return int(action)


def read_whole_numbers(what: str, values: Any, games: int) -> Array:
    """One whole number for each game, as int64 in memory of our own."""
    array = _one_for_each(what, values, games)
    if array.dtype.kind not in "iu":
        raise InputTypeError(f"{what} must be whole numbers, not {array.dtype} values")
    if array.shape != (games,):
        raise InputError(f"expected {what} of shape ({games},), not {array.shape}")
    return array.astype(np.int64)


def require_in_space(actions: Array, limit: int) -> None:
    if (outside := actions[(actions < 0) | (actions >= limit)]).size:
        raise InputError(f"action {outside[0]} is outside the action space, 0 to {limit - 1}")


def as_array(reply: Any) -> Array:
    """What a user's function returned, which may be a tensor on any device."""
    return np.asarray(reply.detach().cpu() if hasattr(reply, "detach") else reply)


def read_reply(
    who: str, reply: Any, masks: Array, random: np.random.Generator
) -> tuple[Array, Array | None]:
    """An agent's actions. If it gave probabilities: a sample from them, and they themselves."""
    array = as_array(reply)
    if array.ndim != 2:
        if reply is None:
            raise InputTypeError(f"{who} returned None, not actions or probabilities")
        return read_whole_numbers(f"the actions of {who}", array, len(masks)), None
    if array.shape != masks.shape:
        raise InputError(
            f"expected the actions of {who} in the shape ({len(masks)},), or its probabilities "
            f"in the shape {masks.shape}, not {array.shape}"
        )
    if array.dtype.kind not in "biuf":
        raise InputTypeError(
            f"the probabilities of {who} must be numbers, not {array.dtype} values"
        )
    given = array.astype(np.float64)
    if not (np.isfinite(given) & (given >= 0)).all():
        raise InputError(f"the probabilities of {who} hold a value that is negative or not finite")
    probabilities = given * (masks != 0)
    if (masked := np.argwhere(given - probabilities > _ROUNDING_ON_MASKED)).size:
        row, action = masked[0]
        raise InputError(
            f"{who} gives the masked action {action} a probability of {given[row, action]:.3g}"
        )
    totals = probabilities.sum(axis=1, keepdims=True)
    if (wrong := totals[np.abs(totals - 1) > _ROUNDING_IN_SUM]).size:
        raise InputError(f"a row of the probabilities of {who} sums to {wrong[0]:.4g}, not to 1")
    probabilities /= totals
    return sample(probabilities, random), probabilities


def sample(weights: Array, random: np.random.Generator) -> Array:
    """An action for each row, by weights that need not sum to 1. A weight of 0 is never drawn."""
    running = np.cumsum(weights, axis=1, dtype=np.float64)
    marks = random.random(len(weights)) * running[:, -1]
    actions: Array = (running > marks[:, None]).argmax(axis=1)
    return actions


def read_seats(seat: Any, games: int, players: int) -> Array:
    given = _one_for_each("seats", seat, games)
    seats = read_whole_numbers("seats", given if given.ndim else np.full(games, given), games)
    if (wrong := seats[(seats < 0) | (seats >= players)]).size:
        raise InputError(f"there is no seat {wrong[0]}; seats are 0 to {players - 1}")
    return seats


def read_choice(where: Any, games: int) -> Array:
    chosen = _one_for_each("booleans", where, games)
    if chosen.dtype != bool:
        raise InputTypeError(f"games are chosen by an array of booleans, not of {chosen.dtype}")
    if chosen.shape != (games,):
        raise InputError(f"expected booleans of shape ({games},), not {chosen.shape}")
    return chosen.copy()
