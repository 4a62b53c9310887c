"""The errors and warnings that callers may want to tell apart."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gymnasium.error import ResetNeeded


class InputError(ValueError):
    """card-envs refuses what it was given. Every error of that kind is one of these."""


class InputTypeError(InputError, TypeError):
    """What was given has the wrong type."""


class IllegalActionError(InputError):
    """A masked action was played under `illegal="raise"`."""


class IllegalActionWarning(UserWarning):
    """A masked action was played under `illegal="lenient"`."""


class ResetNeededError(InputError, ResetNeeded):
    """A game was used before its first reset, or stepped after its end."""


class DealOverError(InputError):
    """Given deals leave no first move. `games` holds their places in the batch."""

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
            f'in the card-envs folder, run pip install ".[{extra}]"'
        ) from error
