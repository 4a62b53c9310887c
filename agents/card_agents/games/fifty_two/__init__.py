"""What the agents know of Fifty-Two."""

from card_agents.games.fifty_two.adaptive_agent import Adaptive
from card_agents.games.fifty_two.equilibrium_agent import Equilibrium
from card_agents.games.fifty_two.heuristic_agent import FiftyTwoHeuristic
from card_agents.games.fifty_two.inputs import inputs_for
from card_agents.games.fifty_two.reference_opponents import Bluffer, Loose, NeverBluff, Tight
from card_agents.games.fifty_two.rules_text import rules_text
from card_agents.games.fifty_two.search_agent import FiftyTwoSearch
from card_agents.games.fifty_two.theory.action_values import action_values_for
from card_agents.games.fifty_two.theory.aivat import Aivat
from card_agents.games.fifty_two.theory.model import why_unsolved
from card_agents.games.fifty_two.theory.solutions import is_at_hand
from card_agents.games.support import GameSupport

SUPPORT = GameSupport(
    agents={
        "heuristic": FiftyTwoHeuristic,
        "search": FiftyTwoSearch,
        "adaptive": Adaptive,
        "bluffer": Bluffer,
        "equilibrium": Equilibrium,
        "loose": Loose,
        "never_bluff": NeverBluff,
        "tight": Tight,
    },
    luck=Aivat,
    measures_luck=lambda options: not why_unsolved(options),
    slow_to_load=lambda options: () if is_at_hand(options) else ("equilibrium",),
    inputs=inputs_for,
    kind_of_rules=lambda options: options.betting,
    rules_text=rules_text,
    action_values=action_values_for,
)
