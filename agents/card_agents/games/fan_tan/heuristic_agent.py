"""Fan Tan by the book's advice. It never passes with a card to play.

Open early the suits in which you hold very high or very low cards; otherwise play what leaves
the others the fewest openings.
"""

from typing import NamedTuple

from card_agents.agent.heuristic import (
    NO_MOVE,
    Heuristic,
    action_of,
    rated,
    read_cards,
)
from card_envs.cards import without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import first
from card_envs.games.fan_tan.rules import PASS, FanTan
from card_envs.games.fan_tan.view import STARTS


class FanTanWeights(NamedTuple):
    """Each is for one card of the others."""

    needed: int = 10  # It lies between the card played and a far one of yours.
    freed: int = -3  # It lies beyond, where you have no need of it.
    opened: int = -5  # It becomes playable at once.


@rule
def best_move(observation: Array, mask: Array, weights: FanTanWeights, blank: FanTan) -> int:
    at = STARTS[blank.num_players]
    best, cards = NO_MOVE + PASS, read_cards(mask, 0)
    while cards:
        card = first(cards)
        cards = without_first(cards)
        needed = int(observation[at.others_between + card])
        value = weights.needed * needed + weights.opened * int(observation[at.opens + card])
        value += weights.freed * (int(observation[at.others_beyond + card]) - needed)
        best = max(best, rated(card, value))
    return action_of(best)


class FanTanHeuristic(Heuristic):
    best_move = staticmethod(best_move)
    weights = FanTanWeights()
