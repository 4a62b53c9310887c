"""What the agents know of Fifty-Two."""

from card_agents.games.fifty_two import (
    adaptive,
    bluffer,
    equilibrium,
    heuristic,
    learned,
    loose,
    never_bluff,
    search,
    tabular,
    tight,
)
from card_agents.games.fifty_two.theory.luck import Luck
from card_agents.games.knowledge import Knowledge, networks_beside
from card_agents.networks.design import FICTITIOUS_PLAY

KNOWLEDGE = Knowledge(
    agents={
        "heuristic": heuristic.Player,
        "search": search.Player,
        "adaptive": adaptive.Player,
        "bluffer": bluffer.Player,
        "equilibrium": equilibrium.Player,
        "loose": loose.Player,
        "never_bluff": never_bluff.Player,
        "tight": tight.Player,
    },
    luck=Luck,
    networks=networks_beside(__file__),
    kind_of_rules=lambda options: options.betting,
    players={"mmd": learned.Player, FICTITIOUS_PLAY: tabular.SavedTable},
)
