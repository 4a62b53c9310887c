"""Hiding some parts of the observation from a learner or an agent."""

from collections.abc import Sequence

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.proxy import Proxy
from card_envs import Step
from card_envs.compiled import Array
from card_envs.layout import Layout
from card_envs.options import unknown


def places_of(parts: Sequence[str], layout: Layout) -> Array:
    """Where the values of these parts lie in an observation."""
    is_named = np.zeros(layout.size, bool)
    for name in parts:
        if name not in layout:
            raise unknown("part of the observation", name, layout)
        is_named[layout.slices[name]] = True
    return np.flatnonzero(is_named)


class Hiding(Proxy):
    """An agent that gets zeros in these places of its observations."""

    def __init__(self, agent: Agent, places: Array) -> None:
        super().__init__(agent)
        self._places = places

    def _before_turn(self, step: Step, rows: Array) -> Step:
        shown = step.observation.copy()
        shown[:, self._places] = 0
        return step._replace(observation=shown)
