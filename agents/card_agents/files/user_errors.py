"""Telling a user's mistake, which one line explains, from a bug, which needs its traceback."""

import sys
import traceback

from card_envs.errors import InputError, MissingExtraError

_OURS = ("card_agents", "card_envs", "click")


def is_user_error(error: BaseException) -> bool:
    """Refused input, a missing extra, or a file that our own code could not read or write."""
    if not isinstance(error, OSError):
        return isinstance(error, InputError | MissingExtraError)
    frames = traceback.walk_tb(error.__traceback__)
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames]
    callers = [package for package in packages if package not in sys.stdlib_module_names]
    return bool(callers) and callers[-1] in _OURS


def one_line(error: BaseException) -> str:
    text = str(error)
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    return " ".join(text.split())
