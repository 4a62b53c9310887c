"""Checks of the keywords and reset options that an adapter hands on to its batch."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from card_envs.errors import InputTypeError
from card_envs.options import unknown, unknown_keyword

_BATCH_ARGUMENTS = ("seed", "num_threads", "autoreset", "copy", "final_observation", "num_envs")
START_KEYS = ("deal", "position")


def refuse_batch_arguments(options: Mapping[str, Any], allowed: tuple[str, ...] = ()) -> None:
    """An adapter hands its options on to a batch, but sets the batch's own arguments itself."""
    for name in _BATCH_ARGUMENTS:
        if name in options and name not in allowed:
            advice = "give it to reset()" if name == "seed" else "only make_batch takes it"
            raise unknown_keyword(name, f"unknown option {name!r}: {advice}")


def read_reset_options(
    options: Any, known: tuple[str, ...] = START_KEYS, stacklevel: int = 4
) -> Mapping[str, Any]:
    """An unknown key gets only a warning, since checkers and wrappers send their own."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputTypeError(f"reset's options are a dict, not {type(options).__name__}")
    for key in options:
        if key not in known:
            fault = unknown("option", key, known)
            warnings.warn(f"reset ignores the {fault}", stacklevel=stacklevel)
    return options


def starts_in(options: Sequence[Mapping[str, Any]]) -> list[list[Any] | None]:
    """The deals and the positions in each game's reset options, or None if no game has one."""
    by_key = ([each.get(key) for each in options] for key in START_KEYS)
    return [given if any(each is not None for each in given) else None for given in by_key]
