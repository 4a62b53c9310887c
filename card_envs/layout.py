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
    name: str
    shape: tuple[int, ...]
    meaning: str
    high: int = 1
    low: int = 0


class Link(Part):
    """A part that names another card for each card: its number plus 1, or 0 for none."""

    def __new__(
        cls, name: str, shape: tuple[int, ...], meaning: str, high: int = 52, low: int = 0
    ) -> "Link":
        return super().__new__(cls, name, shape, meaning, high, low)


class Layout(Mapping[str, tuple[int, ...]]):
    """Maps each part's name to its shape, in the order in which the parts lie."""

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
        by_name = {part.name: part for part in self.parts}
        return [by_name[name] for name in names]

    def split(self, values: Array) -> dict[str, Array]:
        """Views of each part of one flat row, or of a batch of rows."""
        if values.shape[-1:] != (self.size,):
            raise InputError(f"expected rows of {self.size} values, not shape {values.shape}")
        return {
            name: values[..., self.slices[name]].reshape((*values.shape[:-1], *shape))
            for name, shape in self.items()
        }

    def bounds(self) -> tuple[Array, Array]:
        sizes = [math.prod(part.shape) for part in self.parts]
        low = np.repeat([part.low for part in self.parts], sizes).astype(np.int8)
        return low, np.repeat([part.high for part in self.parts], sizes).astype(np.int8)

    def starts(self) -> Any:
        """Where each part starts, as a named tuple, which compiled code reads as constants."""
        starts = namedtuple("starts", list(self))  # type: ignore[misc]
        return starts(*(place.start for place in self.slices.values()))
