"""The errors and warnings that callers may want to tell apart."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gymnasium.error import ResetNeeded


class InputError(ValueError):
    """Raised for any input that card-envs refuses. The message names the cause.

    It is a `ValueError`. For a wrong type or an unknown keyword, it is also a `TypeError`.
    """


class InputTypeError(InputError, TypeError):
    """Raised for an input of the wrong type."""


class IllegalActionError(InputError):
    """Raised for a masked action under `illegal="raise"`, or when an agent chooses one."""


class IllegalActionWarning(UserWarning):
    """Given once, for the first masked action under `illegal="lenient"`."""


class ResetNeededError(InputError, ResetNeeded):
    """Raised when a game is used before its first reset, or is stepped after its end."""


class DealOverError(InputError):
    """Raised when a given deal or position has no legal first move.

    Args:
        message: The error's text.
        games: The indices of the games at fault, in the batch or in the pool of starts. They are
            kept in the attribute `games`.
    """

    def __init__(self, message: str, games: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.games = list(games)


class MissingExtraError(ImportError):
    """A feature needs packages that an extra installs."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into a message that names the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which comes with the extra '{extra}': "
            f'in the card-envs folder, run pip install -e ".[{extra}]"'
            + (". Install torch first, as the README says" if extra == "train" else "")
        ) from error
