"""Go Fish by rules of thumb: ask where the card most likely is."""

from typing import NamedTuple

from card_agents.agent.heuristic import (
    NO_MOVE,
    Heuristic,
    action_of,
    rated,
    read_cards,
)
from card_envs.cards import ALL_RANKS, without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import first
from card_envs.games.go_fish.state import GoFish
from card_envs.games.go_fish.view import STARTS


class GoFishWeights(NamedTuple):
    known_card: int = 2000  # Each that everyone knows the player to hold.
    likely_card: int = 1000  # Each further one that the player holds on average.
    own_card: int = 100  # Each that you hold of the rank.


@rule
def best_move(observation: Array, mask: Array, weights: GoFishWeights, blank: GoFish) -> int:
    at, others = STARTS[blank.num_players], int(blank.num_players) - 1
    best = NO_MOVE
    ranks = 0
    for other in range(others):
        ranks |= read_cards(mask, 13 * other) & ALL_RANKS
    while ranks:
        rank = first(ranks)
        ranks = without_first(ranks)
        # The rank's unplaced cards are spread over the pool and the cards that may be of it.
        places = int(observation[at.pool_size])
        for other in range(others):
            places += int(observation[at.possible + 13 * other + rank])
        per_place = weights.likely_card * int(observation[at.unplaced + rank]) / max(places, 1)
        value = weights.own_card * int(observation[at.hand + rank])
        for action in range(rank, 13 * others, 13):
            found = weights.known_card * int(observation[at.known + action])
            likely = per_place * int(observation[at.possible + action])
            best = max(best, rated(action, value + found + likely) if mask[action] else NO_MOVE)
    return action_of(best)


class GoFishHeuristic(Heuristic):
    best_move = staticmethod(best_move)
    weights = GoFishWeights()
