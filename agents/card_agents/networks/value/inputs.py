"""Which embedding each value of a description stands for."""

import hashlib
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.layout import CARDS, Layout, Link, Part

MOST_CARD_ROWS = 100


class Source(NamedTuple):
    """A row of 52 values, or a single value."""

    start: int  # In the description.
    table: int  # The number of its first embedding.
    low: int
    high: int


class Inputs(NamedTuple):
    cards: tuple[Source, ...]  # The links come first.
    others: tuple[Source, ...]
    links: int
    states: int
    card_embeddings: int
    other_embeddings: int

    @property
    def name(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]


def is_about_cards(part: Part) -> bool:
    return tuple(part.shape[-1:]) == CARDS


def card_rows(layout: Layout, start: int) -> Array:
    """Where each row about cards starts, if the layout does so at `start`."""
    places = [layout.slices[part.name] for part in layout.parts if is_about_cards(part)]
    rows = [start + row for place in places for row in range(place.start, place.stop, 52)]
    return np.array(rows, np.int64)


def inputs_of(layout: Layout) -> Inputs:
    """The first part is the cards' state. All rows or values of one part share their embeddings."""
    states = layout.parts[0].high + 1
    sources: dict[bool, list[Source]] = {True: [], False: []}
    embeddings = {True: 0, False: 0}
    for part in sorted(layout.parts, key=lambda part: not isinstance(part, Link)):
        of_cards, place = is_about_cards(part), layout.slices[part.name]
        low, high = (0, states) if isinstance(part, Link) else (part.low, part.high)
        starts = range(place.start, place.stop, 52 if of_cards else 1)
        sources[of_cards] += [Source(start, embeddings[of_cards], low, high) for start in starts]
        embeddings[of_cards] += high - low + 1
    if len(sources[True]) > MOST_CARD_ROWS:
        raise InputError(
            f"the value network takes {MOST_CARD_ROWS} values for each card, not "
            f"{len(sources[True])}: give the game a card_layout with fewer"
        )
    links = Layout(*(part for part in layout.parts if isinstance(part, Link))).size // 52
    cards, others = tuple(sources[True]), tuple(sources[False])
    return Inputs(cards, others, links, states, embeddings[True], embeddings[False])
