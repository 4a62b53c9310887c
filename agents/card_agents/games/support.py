"""What one game adds to the agents that play every game. All of it is optional."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from card_agents.agent.base import Agent
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.value.graph import CardGraph
from card_agents.search.value_search import ValueSearch
from card_envs.compiled import Array


class Luck(Protocol):
    def __call__(
        self, games: Array, seats: Array, actions: Array, probabilities: Array | None, /
    ) -> Array:
        """What chance brings these seats at one decision in each record. Its mean is 0."""


class ActionValues(Protocol):
    def __call__(self, observations: Array, masks: Array, records: Array, /) -> tuple[Array, Array]:
        """The values [decisions, actions], and whether each is off the equilibrium's path."""


@dataclass(frozen=True, kw_only=True)
class GameSupport:
    agents: Mapping[str, type[Agent]] = field(default_factory=dict)
    networks: Sequence[Path] = ()  # Those in the game's folder. `learned` plays the best fit.
    # Of the networks for as many players, one trained under rules of another kind comes last.
    kind_of_rules: Callable[[Any], object] = lambda options: None
    luck: Callable[[Sequence[Agent], Any], Luck] | None = None  # For `aivat`,
    measures_luck: Callable[[Any], bool] = lambda options: False  # under these options.
    # The names of agents that would take minutes to load under these options.
    slow_to_load: Callable[[Any], Sequence[str]] = lambda options: ()
    rules_text: Callable[[Any], list[str]] | None = None  # For a prompt, under some options.
    # Values each legal action exactly, under the options for which `measures_luck` holds.
    action_values: Callable[[Any], ActionValues] | None = None
    card_graph: CardGraph | None = None
    inputs: Callable[[Any], Inputs] = lambda options: Inputs()  # For `fast_ppo`.
    value_search: type[ValueSearch] = ValueSearch
    # Our name for a pile, where other programs' boards have another.
    board_piles: Mapping[str, str] = field(default_factory=dict)
