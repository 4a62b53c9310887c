"""A trained value network, with all that it takes to use it."""

from dataclasses import dataclass

from card_agents.networks.checkpoint import Checkpoint
from card_agents.networks.design import Design
from card_agents.networks.value.graph import CardGraph
from card_agents.networks.value.model import Model, model_for
from card_agents.networks.value.network import Network
from card_agents.networks.value.weights import read_network
from card_envs.compiled import Array
from card_envs.games.shared.solitaire import PROGRESS, SolitaireOptions


@dataclass(frozen=True, eq=False)
class Valuer:
    design: Design
    graph: CardGraph | None
    network: Network

    @classmethod
    def of(cls, checkpoint: Checkpoint, design: Design, graph: CardGraph | None) -> "Valuer":
        inputs = model_for(design.game, design.options, graph).inputs
        return cls(design, graph, read_network(checkpoint, inputs))

    @property
    def model(self) -> Model:
        return model_for(self.design.game, self.design.options, self.graph)

    def as_in_training(self, records: Array) -> Array:
        """Change these records to score their progress, and to show what it was trained on."""
        if isinstance(self.design.options, SolitaireOptions):
            records["reward"] = PROGRESS
        if self.graph and self.design.options.as_dict().get("thoughtful") is False:
            records["thoughtful"] = False
        return records
