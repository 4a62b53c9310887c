"""Wrappers under which every action is a legal move, for learners that take no masks."""

import copy
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from card_envs.adapters.mask_wrappers import masks_after_reset
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.errors import InputError, ResetNeededError

# A learner keeps its action space, also when it is saved, so this tells how it was trained.
_MARK = "card_envs_without_masks"


def next_legal(actions: Any, masks: Array) -> Array:
    """For each row, the first legal action from the given one on, going round to 0 at the end."""
    rows, size = masks.shape
    actions = inputs.read_whole_numbers("actions", actions, rows)
    if (outside := actions[(actions < 0) | (actions >= size)]).size:
        raise InputError(f"action {outside[0]} is outside the action space, 0 to {size - 1}")
    legal = masks.astype(bool)
    onward = legal & (np.arange(size) >= actions[:, None])
    chosen: Array = np.where(onward.any(axis=1), onward.argmax(axis=1), legal.argmax(axis=1))
    return chosen


def marked(action_space: Any) -> Any:
    space = copy.deepcopy(action_space)
    setattr(space, _MARK, True)
    return space


def is_marked(action_space: Any) -> bool:
    return getattr(action_space, _MARK, False) is True


def _known(masks: Array | None) -> Array:
    if masks is None:
        raise ResetNeededError("the wrapper has seen no game yet: call its reset() first")
    return masks


def _with_mask(info: dict[str, Any]) -> dict[str, Any]:
    if "action_mask" not in info:
        raise InputError("without_masks needs an environment that gives info['action_mask']")
    return info


class WithoutMasks(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    _masks: Array | None = None

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self.action_space = marked(env.action_space)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._masks = _with_mask(info)["action_mask"][None].copy()
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        masks = _known(self._masks)
        outcome = self.env.step(next_legal([inputs.read_action(action, masks.size)], masks)[0])
        self._masks = outcome[-1]["action_mask"][None].copy()
        return outcome


class VectorWithoutMasks(VectorWrapper):
    _masks: Array | None = None

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        super().__init__(env)
        self.single_action_space = marked(env.single_action_space)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._masks = masks_after_reset(_with_mask(info), self._masks).copy()
        return observation, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        outcome = self.env.step(next_legal(actions, _known(self._masks)))
        self._masks = outcome[-1]["action_mask"].copy()
        return outcome


class PolicyWithoutMasks:
    """A function of the observations alone, as one of observations and masks."""

    def __init__(self, policy: Callable[[Array], Any]) -> None:
        self._policy, self.__name__ = policy, getattr(policy, "__name__", type(policy).__name__)

    def __call__(self, observations: Array, masks: Array) -> Array:
        return next_legal(self._policy(observations), masks)
