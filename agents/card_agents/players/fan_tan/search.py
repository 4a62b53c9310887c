"""Fan Tan by rollouts in resampled games."""

from types import ModuleType
from typing import ClassVar

from card_agents.players._rollouts import RolloutSearch
from card_agents.players.fan_tan import heuristic
from card_envs.compiled import rule
from card_envs.games.fan_tan.rules import FanTan, legal_moves, score
from card_envs.games.shared.base import Moves


@rule
def candidates(game: FanTan) -> Moves:
    """No false pass while a card of the last one is still held, so that the game moves on."""
    cards, passing = legal_moves(game)
    return cards, 0 if cards & game.passed_on[game.player] else passing


@rule
def worth(game: FanTan, seat: int) -> float:
    return score(game, seat)


class Player(RolloutSearch):
    advice: ClassVar[ModuleType] = heuristic
