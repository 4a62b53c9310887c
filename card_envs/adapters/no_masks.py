"""Wrappers under which every action is a legal move, for learners that take no masks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.adapters.mask_wrappers import masks_after_reset
from card_envs.adapters.wrapping import OpenVectorWrapper, OpenWrapper
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.errors import IllegalActionError, InputError, ResetNeededError

# Keeps the stand-ins' stream apart from the others that start from an environment's seed.
_STREAM = (2**31,)


def stand_in_generator(seeds: Any) -> np.random.Generator:
    """From an environment's `np_random_seed`: one number, or one for each game."""
    entropy = [abs(int(seed)) for seed in np.ravel(np.array(seeds, object))]
    return np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=_STREAM))


def _are_masked(actions: Array, masks: Array) -> Array:
    inputs.require_in_space(actions, masks.shape[1])
    masked: Array = masks[np.arange(len(masks)), actions] == 0
    return masked


def made_legal(actions: Any, masks: Array, random: np.random.Generator) -> Array:
    """The actions, with a uniformly random legal one in place of each that is masked."""
    chosen = inputs.read_whole_numbers("actions", actions, len(masks))
    if (masked := _are_masked(chosen, masks)).any():
        chosen[masked] = inputs.sample(masks[masked], random)
    return chosen


class _StandIns:
    """What the two Gymnasium wrappers share: the last masks, and the chance of the stand-ins."""

    env: Any
    _masks: Array | None = None
    _random: np.random.Generator | None = None

    def _reset(self, seed: Any, options: dict[str, Any] | None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        if "action_mask" not in info:
            raise InputError("without_masks needs an environment that gives info['action_mask']")
        if seed is not None:
            self._random = None
        return observation, info

    def _made_legal(self, actions: Any) -> Array:
        if self._masks is None:
            raise ResetNeededError("the wrapper has seen no game yet: call its reset() first")
        self._random = self._random or stand_in_generator(self.env.np_random_seed)
        return made_legal(actions, self._masks, self._random)


class WithoutMasks(_StandIns, OpenWrapper):
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self._reset(seed, options)
        self._masks = info["action_mask"][None].copy()
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        action = inputs.read_action(action, self.env.action_space.n)
        observation, reward, terminated, truncated, info = self.env.step(
            self._made_legal([action])[0]
        )
        self._masks = info["action_mask"][None].copy()
        return observation, reward, terminated, truncated, info


class VectorWithoutMasks(_StandIns, OpenVectorWrapper):
    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self._reset(seed, options)
        self._masks = masks_after_reset(info, self._masks).copy()
        return observation, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observation, rewards, terminated, truncated, info = self.env.step(self._made_legal(actions))
        self._masks = info["action_mask"].copy()
        return observation, rewards, terminated, truncated, info


class PolicyWithoutMasks:
    """A function of the observations alone, as an agent. No move is ever chosen for it."""

    def __init__(self, policy: Callable[[Array], Any]) -> None:
        self._policy, self.__name__ = policy, getattr(policy, "__name__", type(policy).__name__)

    def __call__(self, observations: Array, masks: Array) -> Array:
        reply = inputs.as_array(self._policy(observations))
        if reply.ndim == 2:
            return self._best_legal(reply, masks)
        actions = inputs.read_whole_numbers(f"the actions of {self.__name__}", reply, len(masks))
        if (masked := actions[_are_masked(actions, masks)]).size:
            raise IllegalActionError(
                f"{self.__name__} chose the masked action {masked[0]}: let it return a score for "
                "each action, such as its logits or values, and it plays its best legal one"
            )
        return actions

    def _best_legal(self, scores: Array, masks: Array) -> Array:
        if scores.shape != masks.shape or scores.dtype.kind not in "biuf":
            raise InputError(
                f"the scores of {self.__name__} must be numbers in the shape {masks.shape}, "
                f"not {scores.dtype} values in the shape {scores.shape}"
            )
        legal_scores = np.where(masks, scores, -np.inf)
        if not (legal_scores.max(axis=1) > -np.inf).all():
            raise InputError(
                f"the scores of {self.__name__} hold NaN, or minus infinity for every legal action"
            )
        best: Array = legal_scores.argmax(axis=1)
        return best
