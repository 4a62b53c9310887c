"""Klondike by rules of thumb, which are in `advice`."""

from card_agents.agent.heuristic import NO_MOVE, Heuristic, action_of, read_cards
from card_agents.games.klondike.advice import list_macro_moves
from card_agents.games.klondike.weights import LIMITED, UNLIMITED, KlondikeWeights
from card_envs.cards import holds
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import scratch
from card_envs.games.klondike.rules import DRAW
from card_envs.games.klondike.state import Klondike
from card_envs.games.klondike.view import AT


@rule
def first_action(observation: Array, move: int) -> int:
    """A draw, if the macro move's card is in the talon and is not the waste's top."""
    talon = read_cards(observation, AT.in_waste) | read_cards(observation, AT.in_stock)
    buried = talon & ~read_cards(observation, AT.uncovered)
    return DRAW if holds(buried, move % 52) else move


@rule
def last_resort(mask: Array) -> int:
    """For a position without a sensible macro move: a draw if that is legal."""
    action: int = DRAW
    while action and not mask[action]:
        action -= 1
    return action


@rule
def best_move(observation: Array, mask: Array, weights: KlondikeWeights, blank: Klondike) -> int:
    moves, best = scratch(), NO_MOVE
    for index in range(list_macro_moves(observation, weights, moves)):
        if mask[first_action(observation, action_of(moves[index]))]:
            best = max(best, moves[index])
    return last_resort(mask) if best == NO_MOVE else first_action(observation, action_of(best))


class KlondikeHeuristic(Heuristic):
    best_move = staticmethod(best_move)

    @property
    def weights(self) -> KlondikeWeights:
        return LIMITED if self.blank["passes"][0] else UNLIMITED
