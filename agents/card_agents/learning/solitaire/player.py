"""A trained scorer as an agent."""

import numpy as np

from card_agents.learning.checkpoint import Checkpoint
from card_agents.learning.config import Config
from card_agents.learning.solitaire.scorer import Choices, score, shapes
from card_agents.players._loop_guard import LoopFreePolicy
from card_envs.compiled import Array
from card_envs.options import Options


def read_weights(checkpoint: Checkpoint, config: Config) -> dict[str, Array]:
    weights = checkpoint.under("scorer")
    expected = shapes(config.game, config.tables["reinforce"].width)
    if {name: array.shape for name, array in weights.items()} != expected:
        raise ValueError(f"the checkpoint {checkpoint.path} does not hold its config's network")
    return weights


class ScorerPlayer(LoopFreePolicy):
    """Plays the move of the highest score."""

    def __init__(self, checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> None:
        super().__init__(config.game, options, seed)
        self._weights = read_weights(checkpoint, config)

    def decide(self, observations: Array, masks: Array) -> Array:
        choices = Choices.of(self.game, observations, masks)
        # In float64 and rounded, so that the size of the batch cannot settle a tie.
        scores = score(self._weights, choices.rows.astype(np.float64)).round(8)
        actions: Array = choices.actions[choices.best(scores)]
        return actions

    def weigh(self, observations: Array, masks: Array) -> Array:
        """The softmax that training sampled from. Play takes its likeliest move."""
        choices = Choices.of(self.game, observations, masks)
        chances = np.zeros(masks.shape)
        scores = score(self._weights, choices.rows.astype(np.float64))
        np.add.at(chances, (choices.owners, choices.actions), choices.chances(scores))
        return chances
