"""A policy network in torch as an agent."""

from typing import Self

import numpy as np

from card_agents.agent.base import Policy
from card_agents.agent.turn import Turn
from card_agents.networks.policy.actors import Actor, load_weights, new_actor, probabilities
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array
from card_envs.engine.inputs import sample
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Options


class ActorAgent(Policy):
    def __init__(self, game: Game, options: Options, seed: int, actor: Actor, greedy: bool) -> None:
        super().__init__(game, options, seed)
        self.actor, self.greedy = actor, greedy

    @classmethod
    def from_checkpoint(
        cls, checkpoint: Checkpoint, config: Config, options: Options, seed: int
    ) -> Self:
        load_weights(actor := new_actor(config), checkpoint, "actor")
        return cls(config.game, options, seed, actor, config.tables["network"].greedy)

    def play(self, turn: Turn) -> Array:
        policy = self._policy(turn)
        actions: Array = policy.argmax(axis=1) if self.greedy else sample(policy, self.random)
        return actions

    def probabilities_in(self, turn: Turn) -> Array:
        policy = self._policy(turn).astype(np.float64)
        if self.greedy:
            policy = np.eye(turn.masks.shape[1])[policy.argmax(axis=1)]
        return np.asarray(policy / policy.sum(axis=1, keepdims=True))

    def _policy(self, turn: Turn) -> Array:
        policy = probabilities(self.actor, turn.observations, turn.masks)
        if not np.isfinite(policy).all():  # Finite weights can be so large that they overflow.
            raise InputError(f"the network of {self.name} gives NaN, so its training has diverged")
        return policy
