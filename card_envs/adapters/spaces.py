"""A batch's spaces, and the form in which a mask joins an observation."""

import functools
import sys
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

    @property
    def shape(self) -> tuple[int, ...]:
        # Stable-Baselines3 reads this before it loads anything, in whichever process the games run.
        if base_class := sys.modules.get("stable_baselines3.common.base_class"):
            _widen_what_sb3_loads(base_class)
        return super().shape

    def __eq__(self, other: object) -> bool:
        """It equals its int8 twin, which a native vector environment and a data set have."""
        if isinstance(other, spaces.Box) and other.dtype == np.int8:
            return np.array_equal(self.low, other.low) and np.array_equal(self.high, other.high)
        return super().__eq__(other)


def widen(space: Any) -> None:
    """Make each int8 box a `FloatBox`. In place, since wrappers and buffers share their spaces."""
    for part in _parts(space):
        if isinstance(part, spaces.Box) and part.dtype == np.int8:
            part.__class__, part.dtype = FloatBox, np.dtype(np.float32)
            part.low, part.high = part.low.astype(np.float32), part.high.astype(np.float32)


def _parts(space: Any) -> list[Any]:
    return list(space.values()) if isinstance(space, spaces.Dict) else [space]


def _widen_for(venv: Any, saved: Any) -> None:
    """Widen a saved space wherever this VecEnv gives the observations of our games as floats."""
    for old, new in zip(_parts(saved), _parts(venv.observation_space), strict=False):
        if (old.dtype, new.dtype) == (np.int8, np.float32) and venv.has_attr("observation_layout"):
            widen(old)


@functools.cache
def _widen_what_sb3_loads(base_class: Any) -> None:
    """Migrate the models and the `VecNormalize` statistics of release 0.1, which hold int8 spaces.

    Stable-Baselines3 keeps a saved space and has no hook for this, so two of its functions are
    wrapped. For anybody else's environment they do what they did.
    """
    check, set_venv = base_class.check_for_correct_spaces, base_class.VecNormalize.set_venv

    def check_widened(env: Any, observation_space: Any, action_space: Any) -> None:
        _widen_for(env, observation_space)
        check(env, observation_space, action_space)

    def set_venv_widened(self: Any, venv: Any) -> None:
        _widen_for(venv, self.observation_space)
        set_venv(self, venv)

    base_class.check_for_correct_spaces = check_widened
    base_class.VecNormalize.set_venv = set_venv_widened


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
