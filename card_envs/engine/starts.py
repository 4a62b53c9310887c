"""Given starts, checked and turned into what the engine deals from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from card_envs.compiled import Array, aligned
from card_envs.engine.inputs import DEAL_NUMBERS, is_longer, size_of
from card_envs.engine.sim import LAID_OUT
from card_envs.engine.slots import DEALER, GIVEN_SIZE, IS_POOL, NUMBER, ORIGIN, shuffle_numbered
from card_envs.errors import InputError, InputTypeError
from card_envs.games import Game
from card_envs.games.deals import read_whole_deal
from card_envs.games.positions import is_position, read_position
from card_envs.options import Options

NO_ROWS = np.zeros((0, GIVEN_SIZE), np.int64)
LARGEST_POOL = 2**18


class Starts(NamedTuple):
    rows: Array  # See `slots`.
    origins: Array  # A blank record, and then one for each position.


class _Reader:
    def __init__(self, game: Game, options: Options, size: int) -> None:
        self._game, self._options = game, options
        self._rows, self._origins = np.zeros((size, GIVEN_SIZE), np.int64), [game.blank(options)]

    def add_deal(self, index: int, deal: Any) -> None:
        game, row = self._game, self._rows[index]
        if isinstance(deal, Mapping):
            try:
                row[:52], row[DEALER] = read_whole_deal(game, self._options, deal)
            except InputError as error:
                if is_position(game, self._options, deal):
                    error.args = (f"{error}. A later position is given as the option 'position'",)
                raise
        elif game.solitaire:
            row[NUMBER] = DEAL_NUMBERS.check("a deal that is not a dict", deal)
        else:
            raise InputTypeError(f"a deal of {game.title} is a dict, not {deal!r:.60}")

    def add_position(self, index: int, position: Any) -> None:
        self._rows[index, [DEALER, ORIGIN]] = LAID_OUT, len(self._origins)
        self._origins.append(read_position(self._game, self._options, position))

    def starts(self) -> Starts:
        if self._rows[:, NUMBER].any():
            shuffle_numbered(self._rows)
        blank = self._origins[0]
        records = np.concatenate([each.view(np.uint8) for each in self._origins])
        return Starts(self._rows, aligned(records.view(blank.dtype)))


def _listed(given: Any) -> Sequence[Any] | None:
    """An array stays as it is, since it may be far too long to turn into a list."""
    is_array = isinstance(given, np.ndarray) and given.ndim > 0
    return given if is_array or isinstance(given, list | tuple | range) else None


def _plain(start: Any) -> Any:
    """NumPy's number as Python's, which reads better in a message."""
    return start.item() if isinstance(start, np.generic | np.ndarray) and not start.ndim else start


def read_given(
    game: Game, options: Options, deals: Any, positions: Any, chosen: Array
) -> tuple[Starts | None, Array]:
    """A reset's starts, and which games have one. Each kind is one for all games, or one each."""
    if deals is None and positions is None:
        return None, chosen
    for_all = _listed(deals) is None and _listed(positions) is None
    wanted = np.ones(1, bool) if for_all else chosen
    reader, has_own = _Reader(game, options, len(wanted)), np.zeros(len(wanted), bool)
    kinds = ("deal", deals, reader.add_deal), ("position", positions, reader.add_position)
    for what, given, add in kinds:
        if (each := _listed(given)) is None:
            each = [given] * len(wanted)
        if is_longer(each, len(wanted)) or len(each) != len(wanted):
            raise InputError(
                f"expected a {what} for each of {len(wanted)} games, not {size_of(each)}"
            )
        for index in np.flatnonzero(wanted).tolist():
            if (start := _plain(each[index])) is None:
                continue
            if has_own[index]:
                raise InputError("a game starts from a deal or from a position, not from both")
            add(index, start)
            has_own[index] = True
    return reader.starts(), has_own & chosen


def read_pool(game: Game, options: Options, pool: Any) -> Starts:
    if (starts := _listed(pool)) is None:
        raise InputTypeError(
            f"starts is a list of deal numbers, deals or positions, not {pool!r:.60}"
        )
    if is_longer(starts, LARGEST_POOL) or not 1 <= len(starts) <= LARGEST_POOL:
        raise InputError(f"a pool holds 1 to {LARGEST_POOL:,} starts; None is a shuffled deck")
    reader = _Reader(game, options, len(starts))
    for index, start in enumerate(map(_plain, starts)):
        try:
            add = reader.add_position if is_position(game, options, start) else reader.add_deal
            add(index, start)
        except InputError as error:
            kind = InputTypeError if isinstance(error, TypeError) else InputError
            raise kind(f"start {index} of the pool: {error}") from error
    read = reader.starts()
    read.rows[:, IS_POOL] = True
    return read
