"""The description of a game that declares none, made from its observation."""

import math
from typing import Any

import numpy as np

from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS, relatives
from card_agents.networks.value.inputs import card_rows, is_about_cards
from card_envs.cards import CardSet, next_in_suit, previous_in_suit, twins
from card_envs.compiled import Array, rule
from card_envs.layout import CARDS, Layout, Link, Part

_MOST_FLAGS = 6


def _higher_twin(cards: CardSet) -> CardSet:
    return next_in_suit(twins(cards))


def _lower_twin(cards: CardSet) -> CardSet:
    return previous_in_suit(twins(cards))


_FIXED_PARTS = (
    *BY_COLOUR,
    Link("higher_twin", CARDS, "the twin of the next higher card of its suit"),
    Link("lower_twin", CARDS, "the twin of the next lower one"),
    Part("rank", CARDS, "from the ace", 12),
    Part("suit", CARDS, "from clubs", 3),
)
_FIXED = np.concatenate(
    [BY_COLOUR_LINKS, relatives(_higher_twin, _lower_twin), *np.divmod(range(52), 13)[::-1]]
).astype(np.int8)


def _flag_rows(observation: Layout) -> list[int]:
    """Where the first rows start that say yes or no of each card."""
    starts: list[int] = []
    for part in observation.parts:
        if is_about_cards(part) and (part.low, part.high) == (0, 1):
            place = observation.slices[part.name]
            starts += range(place.start, place.stop, 52)
    return starts[:_MOST_FLAGS]


def plain_layout(observation: Layout) -> Layout:
    """What comes before the observation: its flags as one state, and each card's neighbours."""
    states = 1 << len(_flag_rows(observation))
    return Layout(
        Part(
            "state",
            CARDS,
            "its flags, from 1, or 0 if the observation has only zeros for it",
            states,
        ),
        *_FIXED_PARTS,
    )


def apart(observation: Layout) -> list[Part]:
    """A part for each row of cards and each other value, so that none share their embeddings."""
    parts = []
    for part in observation.parts:
        shape = CARDS if is_about_cards(part) else (1,)
        for number in range(math.prod(part.shape) // shape[0]):
            name = f"observed_{part.name}_{number}"
            parts.append(Part(name, shape, part.meaning, part.high, part.low))
    return parts


def plain_describe(observation: Layout, start: int) -> Any:
    """A rule like a game's `describe_cards`, for an `out` with the observation at `start`."""
    flags = start + np.array(_flag_rows(observation), np.int64)
    rows = card_rows(observation, start)

    @rule
    def describe_cards(game: Any, out: Array) -> None:
        for place in rows:
            for card in range(52):
                out[card] |= out[place + card] != 0
        for bit in range(len(flags)):
            row = out[flags[bit] :]
            for card in range(52):
                out[card] += (row[card] & 1) << bit
        for place in range(len(_FIXED)):
            out[52 + place] = _FIXED[place]

    return describe_cards
