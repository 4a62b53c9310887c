"""La Belle Lucie by rules of thumb: go home, take the free moves, then bury the least."""

from typing import NamedTuple

from card_agents.agent.heuristic import (
    NO_MOVE,
    Heuristic,
    action_of,
    cards_before,
    column_from,
    rated,
    read_cards,
)
from card_envs.cards import KINGS, CardSet, holds, next_in_suit, previous_in_suit, without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import LANES, cards_under, count, first
from card_envs.games.la_belle_lucie.rules import ONTO_FAN, REDEAL, LaBelleLucie
from card_envs.games.la_belle_lucie.view import AT


class LaBelleLucieWeights(NamedTuple):
    buries: int = -55  # It lands on a card that might still have moved off others.
    buries_need: int = -89  # By how soon those others are needed.
    buries_movable: int = -74  # The card that it lands on could move right now.
    buries_support: int = -47  # One of the others is where an uncovered card would go.
    digs_need: int = 7  # By how soon the cards beneath it are needed.
    bares_next_home: int = 37
    bares_movable: int = 28
    bares_support: int = 64  # An uncovered card fits on the bared one.
    bares_nothing: int = -61


# These come first, then the weighed moves, then the merci, which is spent as late as can be.
_GOES_HOME, _IS_FREE, _SPENDS_MERCI = 20_000, 10_000, -40_000


@rule
def need(home: CardSet, cards: CardSet) -> float:
    """How soon these cards are needed: 1 for each that goes home next, less for later ones."""
    total = 0.0
    while cards:
        total += 1 / (1 + cards_before(home, first(cards)))
        cards = without_first(cards)
    return total


@rule
def is_stuck(columns: Array, depths: Array, card: int) -> bool:
    """Whether the card can leave its fan only for the foundation."""
    beneath = column_from(columns, depths, card, depths[card] + 1)
    return holds(KINGS | previous_in_suit(beneath), card)


@rule
def value(observation: Array, weights: LaBelleLucieWeights, card: int, onto_fan: bool) -> float:
    columns, depths = observation[AT.column :][:LANES], observation[AT.covered_by :][:LANES]
    home, tops = read_cards(observation, AT.home), read_cards(observation, AT.uncovered)
    beneath = column_from(columns, depths, card, depths[card] + 1)
    bared = beneath & cards_under(depths, depths[card] + 2)
    total: float = (
        _SPENDS_MERCI * (depths[card] != 0)
        + weights.digs_need * need(home, beneath)
        + weights.bares_next_home * (bared & read_cards(observation, AT.next_home) != 0)
        + weights.bares_movable * (bared & previous_in_suit(tops) != 0)
        + weights.bares_support * (bared & next_in_suit(tops) != 0)
        + weights.bares_nothing * (bared == 0)
    )
    if not onto_fan:
        return total + _GOES_HOME
    buried = column_from(columns, depths, card + 1, 1)
    if not buried or is_stuck(columns, depths, card + 1):
        return total + _IS_FREE
    return (
        total
        + weights.buries
        + weights.buries_need * need(home, buried)
        + weights.buries_movable * holds(previous_in_suit(tops), card + 1)
        + weights.buries_support * count(buried & next_in_suit(tops))
    )


@rule
def best_move(
    observation: Array, mask: Array, weights: LaBelleLucieWeights, blank: LaBelleLucie
) -> int:
    best = NO_MOVE + REDEAL
    for start in (0, ONTO_FAN):
        cards = read_cards(mask, start)
        while cards:
            card = first(cards)
            best = max(best, rated(start + card, value(observation, weights, card, start != 0)))
            cards = without_first(cards)
    return action_of(best)


class LaBelleLucieHeuristic(Heuristic):
    best_move = staticmethod(best_move)
    weights = LaBelleLucieWeights()
