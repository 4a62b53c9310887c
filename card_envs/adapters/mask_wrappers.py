"""Wrappers for the libraries that look for the mask inside a Dict observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from card_envs.adapters.spaces import FloatBox, widen, with_mask
from card_envs.adapters.wrapping import OpenVectorWrapper, OpenWrapper
from card_envs.compiled import Array


def _joined(observation: Any, info: dict[str, Any]) -> dict[str, Any]:
    return {"observation": observation, "action_mask": info["action_mask"].copy()}


class _FinalObservation(dict[str, Any]):
    """TorchRL stacks `final_obs` as plain arrays, and takes the last masks from `final_info`."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self["observation"], dtype, copy=copy)


def masks_after_reset(info: dict[str, Any], last_masks: Any) -> Any:
    """After a `reset_mask`, Gymnasium's own vector environments tell only of the new games."""
    if last_masks is None or "_action_mask" not in info:
        return info["action_mask"]
    return np.where(info["_action_mask"][:, None], info["action_mask"], last_masks)


class MaskInObservation(OpenWrapper):
    """A wrapper for libraries that look for the action mask inside the observation.

    Each observation becomes `{"observation": ..., "action_mask": ...}`.

    Args:
        env: A Gymnasium environment whose info holds `action_mask`.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        actions: Any = env.action_space
        # `VecNormalize` scales the mask too. The mask itself stays int8, as `sample` demands.
        self.observation_space = with_mask(env.observation_space, int(actions.n), as_floats=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self.observation_space["observation"], FloatBox):  # type: ignore[index]
            widen(self.observation_space)  # Release 0.1 pickled the mask's space as int8.

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _joined(observation, info), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _joined(observation, info), reward, terminated, truncated, info


class VectorMaskInObservation(OpenVectorWrapper):
    """The same as `MaskInObservation`, for a vector environment.

    Args:
        env: A Gymnasium vector environment whose infos hold `action_mask`.
    """

    _last_masks: Any = None

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        super().__init__(env)
        actions: Any = env.single_action_space
        self.single_observation_space = with_mask(env.single_observation_space, int(actions.n))
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        masks = masks_after_reset(info, self._last_masks)
        self._last_masks = masks.copy()
        return _joined(observation, {"action_mask": masks}), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        self._last_masks = info["action_mask"].copy()
        if "final_obs" in info:
            final, masks = info["final_obs"], info["final_info"]["action_mask"]
            for index in info["_final_obs"].nonzero()[0]:
                last = _joined(final[index], {"action_mask": masks[index]})
                final[index] = _FinalObservation(last)
        return _joined(observation, info), rewards, terminated, truncated, info
