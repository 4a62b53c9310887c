"""The options that a given deal settles, as three hands settle `num_players`.

Only a game's own reader knows which deals fit which options. So the options are tried on it.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from card_envs.errors import InputError
from card_envs.games import Game, find_preset
from card_envs.games.positions import is_position
from card_envs.options import Flag, Kind, OneOf, Whole

_MOST_VALUES = 16  # An option with more is not tried.
_MOST_CHANGES = 2


def implied_options(name: str, deal: object, given: Mapping[str, Any]) -> dict[str, Any]:
    """What must be added to the given options for this deal to fit the game of this name or id.

    An id sets every option, so a deal can add none to it. A position adds none, unless it
    is a deal too.
    """
    game, preset = find_preset(name)
    options = game.options(**preset | dict(given)).as_dict()
    if not isinstance(deal, Mapping) or (fault := _fault_of(game, options, deal)) is None:
        return {}
    is_id = name != game.name
    unset = [] if is_id else [option for option in options if option not in given]
    if implied := _only_remedy(game, options, deal, unset):
        return implied
    if is_position(game, game.options(**options), deal):
        return {}
    needed = _only_remedy(game, options, deal, list(options))
    if clashing := [option for option in needed if option not in unset]:
        of_the_id = game.options(**preset).as_dict()
        is_typed = not is_id or any(options[option] != of_the_id[option] for option in clashing)
        setter = "you gave" if is_typed else f"{name} has"
        raise InputError(
            f"the deal needs {_spelled(needed, needed)}, but {setter} {_spelled(options, clashing)}"
        )
    raise fault


def _fault_of(game: Game, options: Mapping[str, Any], deal: Mapping[str, Any]) -> InputError | None:
    try:
        game.notation.read_deal(game.options(**options), deal)
    except InputError as error:
        return error
    except ValueError as error:  # A game from another package may refuse a deal so.
        return InputError(str(error))
    return None


def _only_remedy(
    game: Game, options: Mapping[str, Any], deal: Mapping[str, Any], names: Sequence[str]
) -> dict[str, Any]:
    """The smallest change of these options that makes the deal fit, unless there are several."""
    for size in range(1, _MOST_CHANGES + 1):
        remedies = [
            change
            for change in _changes(game, names, size)
            if _fault_of(game, {**options, **change}, deal) is None
        ]
        if remedies:
            return remedies[0] if len(remedies) == 1 else {}
    return {}


def _changes(game: Game, names: Sequence[str], size: int) -> Iterator[dict[str, Any]]:
    kinds = game.options_class.kinds()
    for chosen in itertools.combinations(names, size):
        for values in itertools.product(*(_few_values(kinds[name]) for name in chosen)):
            yield dict(zip(chosen, values, strict=True))


def _few_values(kind: Kind) -> Sequence[Any]:
    if isinstance(kind, Whole):
        values = range(kind.low, kind.high + 1, kind.step)
        return () if values[_MOST_VALUES:] else values
    if isinstance(kind, OneOf):
        return kind.words
    return (False, True) if isinstance(kind, Flag) else ()


def _spelled(values: Mapping[str, Any], names: Iterable[str]) -> str:
    return " and ".join(f"{name}={values[name]!r}" for name in names)
