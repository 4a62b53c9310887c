"""Klondike by rules of thumb, which are in `_advice`."""

from card_agents.players._rules_of_thumb import NO_MOVE, RulesOfThumb, action_of
from card_agents.players.klondike._advice import list_plays
from card_agents.players.klondike._weights import Weights, weights_for
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import scratch
from card_envs.games.klondike.rules import DRAW, Klondike
from card_envs.games.klondike.view import AT


@rule
def first_action(observation: Array, play: int) -> int:
    card = play % 52
    is_ready = observation[AT.face_up + card] or observation[AT.uncovered + card]
    return play if is_ready else DRAW


@rule
def last_resort(mask: Array) -> int:
    """For a position without a sensible play: a draw if that is legal."""
    action: int = DRAW
    while action and not mask[action]:
        action -= 1
    return action


@rule
def best_move(observation: Array, mask: Array, weights: Weights, blank: Klondike) -> int:
    plays, best = scratch(), NO_MOVE
    for index in range(list_plays(observation, weights, plays)):
        if mask[first_action(observation, action_of(plays[index]))]:
            best = max(best, plays[index])
    return last_resort(mask) if best == NO_MOVE else first_action(observation, action_of(best))


class Player(RulesOfThumb):
    @property
    def weights(self) -> Weights:
        return weights_for(self._blank["passes"][0])
