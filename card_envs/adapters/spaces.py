"""A batch's spaces, and the form in which a mask joins an observation."""

from typing import Any

import numpy as np
from gymnasium import spaces

from card_envs.engine.batch import Batch
from card_envs.layout import Layout


class FloatBox(spaces.Box):
    """A float32 space for whole numbers. Saved models hold this class's name: never move it.

    Stable-Baselines3 stores what a policy saw in its space's dtype, also after `VecNormalize` has
    scaled it, and an int8 space would cut that down to whole numbers.
    """

    def __eq__(self, other: object) -> bool:
        """A model that was saved with the int8 space loads only if the two are equal."""
        if isinstance(other, spaces.Box) and other.dtype == np.int8:
            return np.array_equal(self.low, other.low) and np.array_equal(self.high, other.high)
        return super().__eq__(other)


def box(layout: Layout) -> spaces.Box:
    return spaces.Box(*layout.bounds(), dtype=np.int8)


def float_box(layout: Layout) -> FloatBox:
    low, high = layout.bounds()
    return FloatBox(low.astype(np.float32), high.astype(np.float32))


def action_space(batch: Batch) -> spaces.Discrete[np.int64]:
    return spaces.Discrete(batch.num_actions)


def with_mask(observation: spaces.Space[Any], actions: int, as_floats: bool = False) -> spaces.Dict:
    mask = FloatBox(0, 1, (actions,)) if as_floats else spaces.Box(0, 1, (actions,), np.int8)
    return spaces.Dict({"observation": observation, "action_mask": mask})
