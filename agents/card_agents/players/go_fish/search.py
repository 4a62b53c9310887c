"""Go Fish by rollouts in resampled games."""

from types import ModuleType
from typing import ClassVar

from card_agents.players._rollouts import RolloutSearch
from card_agents.players.go_fish import heuristic
from card_envs.cards import holds
from card_envs.compiled import rule
from card_envs.compiled.primitives import count
from card_envs.games.go_fish.rules import GoFish, legal_moves, winners
from card_envs.games.shared.base import Moves

# Few rollouts are won or lost by one move, so the sets steady the estimate.
_A_CARD_LAID = 0.05


@rule
def candidates(game: GoFish) -> Moves:
    return legal_moves(game)


@rule
def worth(game: GoFish, seat: int) -> float:
    """The same under either `reward`."""
    lead = count(game.sets[seat]) - count(game.laid) / int(game.num_players)
    return holds(winners(game), seat) / count(winners(game)) + _A_CARD_LAID * lead


class Player(RolloutSearch):
    advice: ClassVar[ModuleType] = heuristic
