"""A batch's spaces, and the form in which a mask joins an observation."""

import numpy as np
from gymnasium import spaces

from card_envs.engine.batch import Batch
from card_envs.layout import Layout


def box(layout: Layout) -> spaces.Box:
    return spaces.Box(*layout.bounds(), dtype=np.int8)


def action_space(batch: Batch) -> spaces.Discrete[np.int64]:
    return spaces.Discrete(batch.num_actions)


def with_mask(observation: spaces.Space[object] | spaces.Box, actions: int) -> spaces.Dict:
    mask = spaces.Box(0, 1, (actions,), np.int8)
    return spaces.Dict({"observation": observation, "action_mask": mask})
