"""A trained value network, with all that it takes to use it."""

from dataclasses import dataclass

from card_agents.networks.value.graph import CardGraph
from card_agents.networks.value.model import Model, model_for
from card_agents.networks.value.network import Network
from card_agents.networks.value.weights import read_network
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array
from card_envs.games.shared.solitaire import PROGRESS, SolitaireOptions


@dataclass(frozen=True, eq=False)
class ValueFunction:
    config: Config
    graph: CardGraph | None
    network: Network

    @classmethod
    def of(cls, checkpoint: Checkpoint, config: Config, graph: CardGraph | None) -> "ValueFunction":
        inputs = model_for(config.game, config.options, graph).inputs
        return cls(config, graph, read_network(checkpoint, inputs, config.tables["td"].width))

    @property
    def model(self) -> Model:
        return model_for(self.config.game, self.config.options, self.graph)

    def as_in_training(self, records: Array) -> Array:
        """Change these records to score their progress, and to show what it was trained on."""
        if isinstance(self.config.options, SolitaireOptions):
            records["reward"] = PROGRESS
        if self.graph and not getattr(self.config.options, "thoughtful", True):
            records["thoughtful"] = False
        return records
