"""Go Fish by the heuristic's rollouts."""

import functools

from card_agents.games.go_fish.heuristic_agent import GoFishHeuristic
from card_agents.search.leaves import LeafValue, Rollouts
from card_agents.search.search import Search
from card_envs.cards import holds
from card_envs.compiled import rule
from card_envs.compiled.primitives import count
from card_envs.games.go_fish.rules import winners
from card_envs.games.go_fish.state import GoFish

# Few rollouts are won or lost by one move, so the sets steady the estimate.
_A_CARD_LAID = 0.05


@rule
def final_value(game: GoFish, seat: int) -> float:
    """The same under either `reward`."""
    advantage = count(game.sets[seat]) - count(game.laid) / int(game.num_players)
    return holds(winners(game), seat) / count(winners(game)) + _A_CARD_LAID * advantage


class GoFishSearch(Search):
    default_nodes = 50_000
    heuristic_class = GoFishHeuristic
    confidence = 1.0

    @functools.cached_property
    def leaf_value(self) -> LeafValue:
        return Rollouts(self.game, self.options, self.heuristic, final_value)
