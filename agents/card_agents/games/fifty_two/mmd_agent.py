"""A network of the method `mmd` as an agent."""

from typing import cast

import numpy as np

from card_agents.games.fifty_two.network_inputs import input_size, network_inputs
from card_agents.games.fifty_two.spots import MOVES, SpotPolicy, Spots
from card_agents.networks.policy.perceptron import forward, shapes
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import Options

ILLEGAL = -1e9  # The logit of a move that is not legal.


class MmdAgent(SpotPolicy):
    relies_on = ("max_draw",)

    def __init__(self, checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> None:
        super().__init__(config.game, options, seed)
        inputs, width = input_size(config.options.players), config.tables["mmd"].width
        self._weights = checkpoint.layers("actor", shapes(inputs, width, MOVES))
        self._trained_options = cast(Options, config.options)

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        # Pots are set against the cap that it knows: another would give inputs that it never saw.
        inputs = network_inputs(spots, observations, self._trained_options)
        logits = forward(self._weights, inputs)
        logits = np.where(spots.legal, logits.astype(np.float64), ILLEGAL)
        weights: Array = np.exp(logits - logits.max(axis=1, keepdims=True)) * spots.legal
        return weights
