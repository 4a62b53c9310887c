"""Checks of the keywords and reset options that an adapter hands on to its batch."""

import warnings
from collections.abc import Mapping
from typing import Any

from card_envs.errors import InputError, InputTypeError
from card_envs.options import unknown

_BATCH_ARGUMENTS = ("seed", "num_threads", "autoreset", "copy", "final_observation", "num_envs")


def refuse_batch_arguments(options: Mapping[str, Any], allowed: tuple[str, ...] = ()) -> None:
    """An adapter hands its options on to a batch, but sets the batch's own arguments itself."""
    for name in _BATCH_ARGUMENTS:
        if name in options and name not in allowed:
            advice = "give it to reset()" if name == "seed" else "only make_batch takes it"
            raise InputError(f"unknown option {name!r}: {advice}")


def read_reset_options(
    options: Any, known: tuple[str, ...] = ("deal",), stacklevel: int = 4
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
