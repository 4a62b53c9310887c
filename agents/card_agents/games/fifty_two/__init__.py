"""What the agents know of Fifty-Two."""

from card_agents.games.fifty_two import (
    adaptive,
    bluffer,
    equilibrium,
    heuristic,
    loose,
    never_bluff,
    search,
    tight,
)
from card_agents.games.knowledge import Knowledge, networks_beside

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
    networks=networks_beside(__file__),
)
