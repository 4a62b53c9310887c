"""Reading a given deal so that none of its keys is dropped in silence.

A game's `read_deal` takes the cards. Each other key must say what the first position says.
"""

import functools
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from card_envs.cards import names_of, parse_pile
from card_envs.errors import InputError
from card_envs.games.game import Game
from card_envs.options import Options, unknown

# Enough to see which parts of a first position are left to the seed.
_SEEDS = 16


class NotAtStartError(InputError):
    """A deal is a position from later in a game. `deal` is its cards alone, as a new game."""

    def __init__(self, message: str, deal: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.deal = deal


class _Watched(dict[Any, Any]):
    """A deal that notes which keys are looked up. To go through it is to look up all."""

    def __init__(self, deal: Mapping[str, Any]) -> None:
        super().__init__(deal)
        self.looked_up: set[Any] = set()

    def __getitem__(self, key: Any) -> Any:
        self.looked_up.add(key)
        return super().__getitem__(key)

    def get(self, key: Any, default: Any = None) -> Any:
        self.looked_up.add(key)
        return super().get(key, default)

    def pop(self, key: Any, *default: Any) -> Any:
        self.looked_up.add(key)
        return super().pop(key, *default)

    def __iter__(self) -> Iterator[Any]:
        self.looked_up.update(super().keys())
        return super().__iter__()

    def items(self) -> Any:
        return {key: self[key] for key in self}.items()

    def values(self) -> Any:
        return {key: self[key] for key in self}.values()


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def read_whole_deal(
    game: Game, options: Options, deal: Mapping[str, Any], warn: Callable[[str], None] = _warn
) -> tuple[list[int], int]:
    """The deck and the dealer, once every key of the deal is accounted for."""
    watched = _Watched(deal)
    deck, dealer = game.notation.read_deal(options, watched)
    # Cards on the foundations are dealt to the columns, so only dealing shows if they go home.
    taken = watched.looked_up - {"foundations"}
    others = {key: value for key, value in deal.items() if key not in taken}
    if not others:
        return deck, dealer

    first = first_position(game, options, deck, dealer)
    for key in others:
        if key not in first and key not in watched.looked_up:
            choices = dict.fromkeys([*first, *sorted(taken & deal.keys(), key=str)])
            warn(f"a part of the deal is ignored: {unknown('key', key, map(str, choices))}")
    differing = _differing(others, first)
    if differing and "auto_foundation" in options.kinds():
        # As the cards fell, before any went home, is a first position too.
        as_dealt = first_position(game, without_automatic_moves(game, options), deck, dealer)
        differing = min(differing, _differing(others, as_dealt), key=len)

    overruled = set(_left_to_the_seed(game, options))
    if set_by_options := getattr(game.notation, "set_by_options", None):
        overruled |= set_by_options(deal, first) & set(differing)
    if faults := [key for key in differing if key not in overruled]:
        contrasts = (f"{key!r} is {deal[key]!r:.70}, not {first[key]!r:.70}" for key in faults)
        raise NotAtStartError(
            f"a deal is the position before the first move, but its {'; '.join(contrasts)}",
            {key: value for key, value in deal.items() if key not in {*faults, *overruled}},
        )
    if ignored := [repr(key) for key in others if key in overruled]:
        warn(f"the options and the seed overrule the deal's {', '.join(ignored)}")
    return deck, dealer


def first_position(
    game: Game, options: Options, deck: list[int], dealer: int, key: int = 0
) -> dict[str, Any]:
    record = game.blank(options)[0]
    record.key = key
    game.rules.deal(record, np.array(deck), dealer)
    return game.notation.position(record)


def without_automatic_moves(game: Game, options: Options) -> Options:
    try:
        return game.options(**options.as_dict() | {"auto_foundation": "none"})
    except InputError:  # A game from another package may give the option other values.
        return options


@functools.cache
def _left_to_the_seed(game: Game, options: Options) -> frozenset[str]:
    deck = list(range(52))
    first, *others = (first_position(game, options, deck, 0, key) for key in range(_SEEDS))
    return frozenset(key for other in others for key in _differing(other, first))


def _differing(given: Mapping[str, Any], first: Mapping[str, Any]) -> list[str]:
    return [key for key in given if key in first and _plain(given[key]) != _plain(first[key])]


def _plain(value: Any) -> Any:
    """A value in one spelling: piles as lists of names, and None for all that holds nothing."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if not isinstance(value, str | list | tuple):
        return value
    try:
        return names_of(parse_pile(value)) or None
    except InputError:
        if isinstance(value, str):
            return value
    parts = [_plain(part) for part in value]
    return None if all(part is None for part in parts) else parts
