"""Checking the form of what a table game from another package declares about its play.

`testing.py` holds these declarations to real play.
"""

import itertools
import math
import numbers
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.compiled.digest import words_in
from card_envs.games.contract import Facts
from card_envs.games.contract_checks import ContractError, check_functions, running
from card_envs.games.game import Game
from card_envs.options import Options

MOST_DEALS = 20_000
OUT_OF_TURN = "the seats of choosing_together must make the next moves, one move each"


def check_fact_functions(rules: Any) -> None:
    for name in Facts._fields:
        if hasattr(rules, name):
            check_functions("rules", rules, {name: "options"}, compiled=False)
    if hasattr(rules, "choosing_together"):
        check_functions("rules", rules, {"choosing_together": "game"}, compiled=False)


def seats_to_act(game: Game, record: Any) -> list[int]:
    """The seats that choose at once in a live game, or else the player to act."""
    seats, together = range(record.num_players), 0
    if choosing_together := game.parts.choosing_together:
        with running("choosing_together"):
            together = choosing_together(record)
        if not isinstance(together, numbers.Integral) or not 0 <= together < 1 << len(seats):
            raise ContractError(f"choosing_together must give seats as bits, not {together!r:.40}")
    return [seat for seat in seats if (together >> seat) & 1] or [int(record.player)]


def facts_of(rules: Any, options: Options) -> Facts:
    """A function may return None, for options under which it has nothing to declare."""
    found = {}
    for name, read in _READERS.items():
        with running(name):
            if hasattr(rules, name) and (value := getattr(rules, name)(options)) is not None:
                found[name] = read(value)
    return Facts(**found)


def draws_beyond_its_deck(game: Game) -> bool:
    """Whether the rules can use chance. To try some keys instead could miss a rare draw."""
    rules = game.rules
    words = words_in(rules.deal, rules.legal_moves, rules.play, rules.score, game.view.observe)
    return bool(words & {"key", "random"})


def _read_zero_sum(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ContractError(f"is_zero_sum must give True or False, not {value!r:.40}")
    return bool(value)


def _read_bounds(value: Any) -> tuple[float, float]:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    if is_pair and all(isinstance(each, numbers.Real) for each in value):
        low, high = map(float, value)
        if -math.inf < low < high < math.inf:
            return low, high
    raise ContractError(
        f"return_bounds must give two finite numbers, the lower one first, not {value!r:.40}"
    )


def _read_length(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise ContractError(f"longest_game must give a whole number from 1, not {value!r:.40}")
    return int(value)


def _read_deals(value: Any) -> Array:
    """Whole decks. The list may have no end, so one deal past the limit is the last to be read."""
    if not isinstance(value, Iterable):
        raise ContractError(f"all_deals must give a list of deals, not {value!r:.40}")
    decks = [_deck_of(deal) for deal in itertools.islice(value, MOST_DEALS + 1)]
    if not decks:
        raise ContractError("all_deals gives no deal")
    return np.array(decks, np.int8)


def _deck_of(deal: Any) -> list[int]:
    top: list[Any] = list(itertools.islice(deal, 53)) if isinstance(deal, Iterable) else [None]
    are_cards = all(isinstance(card, int | np.integer) and 0 <= card < 52 for card in top)
    if not are_cards or len(used := set(top)) < len(top):
        raise ContractError(
            "each deal of all_deals must be a list of different cards, as numbers from 0 to 51, "
            f"not {deal!r:.40}"
        )
    return top + [card for card in range(52) if card not in used]


_READERS: dict[str, Callable[[Any], Any]] = {
    "is_zero_sum": _read_zero_sum,
    "return_bounds": _read_bounds,
    "longest_game": _read_length,
    "all_deals": _read_deals,
}
