"""Named parts of a flat observation or of a list of actions."""

import math
from collections import namedtuple
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import InputError

CARDS = (52,)
ONE = (1,)


class Part(NamedTuple):
    """One named part of an observation, or one named group of actions.

    Attributes:
        name: The part's name, which must be unique in its layout.
        shape: The part's shape. `CARDS` gives one value for each card, and `ONE` a single value.
        meaning: What the values mean, for the reader.
        high: The largest value, at most 127.
        low: The smallest value, at least -128.
    """

    name: str
    shape: tuple[int, ...]
    meaning: str
    high: int = 1
    low: int = 0


class Link(Part):
    """A part of a `card_layout` or an `input_layout` in which each card points to another card.

    A value is the other card's number plus 1, or 0 for no card.

    Args:
        name: The part's name.
        shape: One or more rows of 52 values, such as `CARDS` or `(4, 52)`.
        meaning: How the two cards are related, for the reader.
        high: The largest value. Leave it at 52.
        low: The smallest value. Leave it at 0.
    """

    def __new__(
        cls, name: str, shape: tuple[int, ...], meaning: str, high: int = 52, low: int = 0
    ) -> "Link":
        return super().__new__(cls, name, shape, meaning, high, low)


class Layout(Mapping[str, tuple[int, ...]]):
    """The named parts of a flat array, such as an observation or an action mask.

    A layout is also a mapping from each part's name to its shape.

    Args:
        *parts: The parts, in the order in which they lie in the array.

    Attributes:
        parts: The parts, as given.
        slices: For each part's name, the slice of the flat array that holds the part.
        size: The length of the flat array.

    Example:
        >>> layout = Layout(Part("hand", CARDS, "in your hand"), Part("pot", ONE, "chips", 127))
        >>> layout.size, layout.starts().pot
        (53, 52)
    """

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        self.slices: dict[str, slice] = {}
        self.size = 0
        for part in parts:
            self.slices[part.name] = slice(self.size, self.size + math.prod(part.shape))
            self.size += math.prod(part.shape)
        self._shapes = {part.name: part.shape for part in parts}

    def __getitem__(self, name: str) -> tuple[int, ...]:
        return self._shapes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._shapes)

    def __len__(self) -> int:
        return len(self.parts)

    def __repr__(self) -> str:
        return f"Layout({self._shapes})"

    def pick(self, *names: str) -> list[Part]:
        """Choose parts by name, to reuse them in another layout.

        Args:
            *names: The names of the parts.

        Returns:
            The parts, in the order of `names`.
        """
        by_name = {part.name: part for part in self.parts}
        return [by_name[name] for name in names]

    def split(self, values: Array) -> dict[str, Array]:
        """Cut a flat array into its named parts.

        Args:
            values: One flat array, or a batch of them. The last axis must have the layout's size.

        Returns:
            For each part's name, a view of `values` whose last axes have the part's shape.

        Raises:
            InputError: The last axis has the wrong length.
        """
        if values.shape[-1:] != (self.size,):
            raise InputError(f"expected rows of {self.size} values, not shape {values.shape}")
        return {
            name: values[..., self.slices[name]].reshape((*values.shape[:-1], *shape))
            for name, shape in self.items()
        }

    def bounds(self) -> tuple[Array, Array]:
        """Give the limits of each value of the flat array.

        Returns:
            Two int8 arrays of the layout's size: the smallest values and the largest values.
        """
        sizes = [math.prod(part.shape) for part in self.parts]
        low = np.repeat([part.low for part in self.parts], sizes).astype(np.int8)
        return low, np.repeat([part.high for part in self.parts], sizes).astype(np.int8)

    def starts(self) -> Any:
        """Give the index at which each part starts.

        Returns:
            A named tuple with a field for each part. Compiled code can read it as a constant.
        """
        starts = namedtuple("starts", list(self))  # type: ignore[misc]
        return starts(*(place.start for place in self.slices.values()))
