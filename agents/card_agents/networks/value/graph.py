"""How a game describes its cards to the value network."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from card_envs.cards import CardSet, members, next_in_suit, previous_in_suit, twins
from card_envs.compiled import Array
from card_envs.games.shared.alternating import fit_on, supports
from card_envs.layout import Layout, Link


@dataclass(frozen=True)
class CardGraph:
    """For a game of ours, which can tell what a move turns up. All but `layout` are rules."""

    # Its first part is each card's state, which is 0 for a card that is out of play.
    layout: Layout = field(compare=False)
    # Writes a position in which the given cards, just turned up, still count as unseen.
    describe: Callable[[Any, CardSet, Array], None]
    # The cards that were shown between two positions.
    turned_up: Callable[[Any, Any], CardSet]
    # Writes the moves worth rating, and returns their number. Without it: all legal actions.
    macro_moves: Callable[[Any, Array], int] | None = None


def relatives(*relations: Callable[[CardSet], CardSet]) -> Array:
    """Rows of links that never change: for each card, those that a relation gives it."""
    rows = []
    for relation in relations:
        related = [members(relation(1 << card)) for card in range(52)]
        for place in range(max(map(len, related))):
            rows += [cards[place] + 1 if place < len(cards) else 0 for cards in related]
    return np.array(rows, np.int8)


IN_SUIT = (
    Link("lower", (52,), "the next lower card of its suit"),
    Link("higher", (52,), "the next higher one"),
)
IN_SUIT_LINKS = relatives(previous_in_suit, next_in_suit)
BY_COLOUR = (
    *IN_SUIT,
    Link("twin", (52,), "the other card of its rank and colour"),
    Link("supports", (2, 52), "the next higher cards of the other colour"),
    Link("dependants", (2, 52), "the next lower ones"),
)
BY_COLOUR_LINKS = np.concatenate([IN_SUIT_LINKS, relatives(twins, supports, fit_on)])
