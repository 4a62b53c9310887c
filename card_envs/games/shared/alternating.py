"""Building down in alternating colours, as in Klondike and FreeCell."""

import numpy as np

from card_envs.cards import (
    ACES,
    CLUBS,
    DIAMONDS,
    HEARTS,
    SPADES,
    TWOS,
    CardSet,
    next_in_suit,
    other_colour,
    previous_in_suit,
    twins,
)
from card_envs.compiled import rule
from card_envs.compiled.primitives import first
from card_envs.games.shared.solitaire import AUTO_ACES, AUTO_SAFE

TO_FOUNDATION, ONTO_MINOR, ONTO_MAJOR = range(3)
# A card fits on two cards: one of a minor suit, and one of a major (hearts or spades).
MINOR, MAJOR = CLUBS | DIAMONDS, HEARTS | SPADES


@rule
def fit_on(cards: CardSet) -> CardSet:
    """The cards that may lie on one of these."""
    return previous_in_suit(other_colour(cards))


@rule
def supports(cards: CardSet) -> CardSet:
    """The cards on which one of these may lie."""
    return next_in_suit(other_colour(cards))


# The card that a move builds on, by kind of move and card.
TARGET = np.array(
    [[first(supports(1 << card) & suits) for card in range(52)] for suits in (0, MINOR, MAJOR)]
)


@rule
def automatic(home: CardSet, auto_foundation: int) -> CardSet:
    """The cards that go home unasked as soon as they can."""
    if auto_foundation == AUTO_SAFE:
        nothing_needs_it = supports(home & twins(home))
        twin_is_near = next_in_suit(next_in_suit(twins(home))) | TWOS
        return ACES | (nothing_needs_it & twin_is_near)
    return ACES if auto_foundation == AUTO_ACES else 0
