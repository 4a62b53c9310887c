"""Declaring a game's options once, for keyword arguments, configs, the command line and docs."""

import dataclasses
import difflib
import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np

from card_envs.errors import InputError, InputTypeError

T = TypeVar("T")

# For keywords that are easily mistyped, and then arrive here as options.
_ADVICE = {"opponent": ". To name the other players, evaluate and gym.make take 'opponents'"}


def unknown(what: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices."""
    choices = list(choices)
    close = difflib.get_close_matches(str(name)[:60], choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return InputError(f"unknown {what} {name!r:.60}{hint}; choose from {', '.join(choices)}")


def unknown_keyword(name: str, reason: object) -> InputTypeError:
    """It holds Python's own words too, on which libraries drop a keyword that they have added."""
    return InputTypeError(f"{reason} (got an unexpected keyword argument {name!r:.60})")


class Kind(Protocol):
    """The values that an option takes. `str()` describes them."""

    def check(self, name: str, value: Any) -> Any:
        """The value in its one normal form, or an error that lists the valid ones."""

    def read(self, text: str) -> Any:
        """What someone means who types this. Text that means nothing is left for `check`."""

    def code(self, value: Any) -> float:
        """The value as a game's record holds it."""


class OneOf:
    """The kind of an option whose value is one of a few words.

    A game's record holds the word's index among the words.

    Args:
        *words: The allowed words.
    """

    def __init__(self, *words: str) -> None:
        self.words = words

    def __str__(self) -> str:
        return " or ".join(map(repr, self.words))

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.words:
            raise InputError(f"{name} must be {self}, not {value!r:.60}")
        return str(value)

    def read(self, text: str) -> str:
        return text.lower()

    def code(self, value: str) -> int:
        return self.words.index(value)


class Flag:
    """The kind of an option whose value is True or False."""

    def __str__(self) -> str:
        return "True or False"

    def check(self, name: str, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise InputTypeError(f"{name} must be {self}, not {value!r:.60}")
        return bool(value)

    def read(self, text: str) -> Any:
        return {"true": True, "false": False}.get(text.lower(), text)

    def code(self, value: bool) -> int:
        return int(value)


class Number:
    """The kind of an option whose value is a number in a range.

    Args:
        low: The smallest allowed value.
        high: The largest allowed value.
        or_none: Whether None is allowed too. A game's record holds None as infinity.
        above: If true, `low` itself is not allowed.
        keeps_whole: If true, 2.0 becomes the int 2. Otherwise every value becomes a float.
    """

    noun: ClassVar[str] = "a number"
    accepts: ClassVar[type] = numbers.Real

    def __init__(
        self,
        low: float,
        high: float,
        or_none: bool = False,
        *,
        above: bool = False,
        keeps_whole: bool = False,
    ) -> None:
        self.low, self.high, self.or_none = low, high, or_none
        self.above, self.keeps_whole = above, keeps_whole

    def __str__(self) -> str:
        low, high = (f"{n:,}" if isinstance(n, int) else f"{n:g}" for n in (self.low, self.high))
        span = f"above {low} and up to {high}" if self.above else f"from {low} to {high}"
        values = low if self.low == self.high else f"{self.noun} {span}"
        return values + (", or None" if self.or_none else "")

    def check(self, name: str, value: Any) -> Any:
        if value is None and self.or_none:
            return None
        if isinstance(value, bool) or not isinstance(value, self.accepts):
            raise InputTypeError(f"{name} must be {self}, not {value!r:.60}")
        if not self._admits(value):
            raise InputError(f"{name} must be {self}, not {value!r:.60}")
        return self._normal(value)

    def read(self, text: str) -> Any:
        try:
            return self._parse(text)
        except ValueError:
            return None if text.lower() in ("none", "null") else text

    def code(self, value: float | None) -> float:
        return math.inf if value is None else value

    def _admits(self, value: Any) -> bool:
        return bool(self.low <= value <= self.high) and not (self.above and value == self.low)

    def _normal(self, value: Any) -> float:
        number = float(value)
        return int(number) if self.keeps_whole and number.is_integer() else number

    def _parse(self, text: str) -> float:
        return float(text)


class Whole(Number):
    """The kind of an option whose value is a whole number in a range.

    Args:
        low: The smallest allowed value.
        high: The largest allowed value.
        or_none: Whether None is allowed too. A game's record holds None as 0.
        step: The distance between two allowed values, counted from `low`.
    """

    noun = "a whole number"
    accepts = numbers.Integral
    low: int
    high: int

    def __init__(self, low: int, high: int, or_none: bool = False, *, step: int = 1) -> None:
        super().__init__(low, high, or_none)
        self.step = step

    def __str__(self) -> str:
        if self.step == 1:
            return super().__str__()
        values = [*range(self.low, self.high + 1, self.step), *[None] * self.or_none]
        return " or ".join(map(str, values))

    def code(self, value: float | None) -> float:
        return value or 0

    def _admits(self, value: Any) -> bool:
        return int(value) in range(self.low, self.high + 1, self.step)

    def _normal(self, value: Any) -> int:
        return int(value)

    def _parse(self, text: str) -> float:
        try:
            return int(text)
        except ValueError:
            return _whole_if_exact(float(text))


def _whole_if_exact(number: float) -> float:
    """From 2**53 up, a float may have lost digits."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def read_typed_value(kind: Kind, value: Any) -> Any:
    """A file's value as its writer meant it: `"none"` is None, and `"3"` and `3.0` are 3."""
    if isinstance(value, str):
        return kind.read(value.strip())
    return _whole_if_exact(value) if isinstance(kind, Whole) and isinstance(value, float) else value


def option(default: T, kind: Kind, meaning: str) -> T:
    """Declare one option of a game, as a field of its `Options` class.

    Args:
        default: The option's default value.
        kind: The values that it may take: a `Flag`, `OneOf`, `Whole` or `Number`.
        meaning: What the option does. `card-envs list GAME` shows this text.

    Returns:
        A dataclass field.
    """
    metadata = {"kind": kind, "meaning": meaning}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """Base class of a game's options, which are checked when they are set.

    Make a subclass with `@dataclass(frozen=True, kw_only=True)`, and declare each field with
    `option`. The engine copies each option into the field of the same name in the game's record.
    """

    def __post_init__(self) -> None:
        for name, kind in self.kinds().items():
            object.__setattr__(self, name, kind.check(name, getattr(self, name)))

    @classmethod
    def kinds(cls) -> dict[str, Kind]:
        return {field.name: field.metadata["kind"] for field in dataclasses.fields(cls)}

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        for name in values:
            if name not in cls.kinds():
                fault = unknown("option", name, cls.kinds())
                raise unknown_keyword(name, f"{fault}{_ADVICE.get(name, '')}")
        return cls(**values)

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """Like `of`, for a command line or a file, where `"none"` and `"3"` are text."""
        kinds = cls.kinds()
        for name in values:
            if name not in kinds:
                raise unknown("option", name, kinds)
        return cls.of(
            {name: read_typed_value(kinds[name], value) for name, value in values.items()}
        )

    def as_dict(self) -> dict[str, Any]:
        """Give the options as keyword arguments.

        Returns:
            Each option's name, with its value.
        """
        return dataclasses.asdict(self)

    @property
    def players(self) -> int:
        """The number of players: the option `num_players`, or 1 in a solitaire."""
        return int(getattr(self, "num_players", 1))
