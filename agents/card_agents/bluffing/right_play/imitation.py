"""A table that plays as an agent was seen to play in real games."""

import math

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.proxy import Proxy
from card_agents.bluffing.right_play.fictitious_play import smoothed_means
from card_agents.games.fifty_two.spots import MOVE_OF, read_spots
from card_agents.games.fifty_two.tabular import (
    ANSWER_OF,
    ANSWERS,
    TablePolicy,
    chooses,
    rows_of,
    table_shape,
)
from card_envs import Batch, Step
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import Options


class Observed(Proxy):
    """Plays as an agent does, and counts its answers."""

    def __init__(self, agent: Agent, options: Options) -> None:
        super().__init__(agent)
        self._options = options
        self._counts = np.zeros((math.prod(table_shape(options)), ANSWERS))

    def _reply(
        self,
        batch: Batch,
        step: Step,
        rows: Array,
        with_probabilities: bool = False,
        member: int | None = None,
    ) -> tuple[Array, Array | None]:
        actions, probabilities = super()._reply(batch, step, rows, with_probabilities)
        observations = step.observation[rows]
        spots = read_spots(observations, step.action_mask[rows], self._options)
        cells = rows_of(spots, observations, self._options)
        # An action that is not legal is refused only after this.
        answers = ANSWER_OF[MOVE_OF.take(actions, mode="clip")]
        np.add.at(self._counts, (cells, answers), chooses(spots))
        return actions, probabilities

    def imitation(self, seed: int) -> TablePolicy:
        """It gives each answer as often as the agent did."""
        counts = self._counts.reshape(*table_shape(self._options), ANSWERS)
        shares = smoothed_means(counts, counts.sum(axis=-1, keepdims=True), prior=1)
        return TablePolicy("imitation", shares.reshape(-1, ANSWERS), self._options, seed)
