"""What a Stable-Baselines3 model's `predict` leaves to its caller.

Such a model is known by its attributes, so that this module imports neither it nor torch.
"""

from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import InputError


class FrameStack:
    """`VecFrameStack` for each slot: the newest observation comes last, after zeros at first."""

    def __init__(self, frames: int) -> None:
        self.frames = frames
        self._stacks: dict[str, Array] = {}

    def __call__(self, seen: Any, slots: Array, first: Array) -> Any:
        if isinstance(seen, dict):
            return {key: self._push(key, part, slots, first) for key, part in seen.items()}
        return self._push("", seen, slots, first)

    def _push(self, key: str, newest: Array, slots: Array, first: Array) -> Array:
        size = newest.shape[1]
        stacks = self._stacks.get(key, np.zeros((0, size * self.frames), newest.dtype))
        if (missing := int(slots.max()) + 1 - len(stacks)) > 0:
            stacks = self._stacks[key] = np.pad(stacks, ((0, missing), (0, 0)))
        stacks[slots[first]] = 0
        stacks[slots] = stacked = np.hstack([stacks[slots, size:], newest])
        return stacked


def wrappers_of(model: Any, frames: int) -> list[Any]:
    """Each `FrameStack` and `VecNormalize` that an observation passes on its way to the model.

    `frames` is how many observations fit into the model's space. That is all that a model which
    was loaded without its environment can tell of its stack.
    """
    wrappers: list[Any] = []
    env = getattr(model, "env", None)
    while env is not None:
        own = vars(env)  # A wrapper passes on the attributes of what it wraps.
        if "stacked_obs" in own:
            wrappers.insert(0, FrameStack(own["stacked_obs"].n_stack))
            frames //= wrappers[0].frames
        elif "norm_obs" in own:
            wrappers.insert(0, env)
        env = own.get("venv")
    if frames > 1 and getattr(model, "env", None) is not None:
        raise InputError(
            f"the model takes {frames} observations at once, but not from a VecFrameStack. "
            "Stack them with that wrapper, or give an agent that builds the model's input"
        )
    if all(isinstance(each, FrameStack) for each in wrappers) and _has_seen_fractions(model):
        raise InputError(
            "the model was trained on scaled observations. Load it with its VecNormalize, as in "
            "PPO.load(path, env=VecNormalize.load(statistics, venv)), or give a function that "
            "scales the observations and calls the model"
        )
    return [*wrappers, FrameStack(frames)] if frames > 1 else wrappers


def _has_seen_fractions(model: Any) -> bool:
    """A model keeps its last observation, also when it is saved. A game's values are whole."""
    last = getattr(model, "_last_obs", None)
    last = last.get("observation") if isinstance(last, dict) else last
    return last is not None and bool(np.any(last % 1))


def has_finite_weights(model: Any) -> bool:
    parameters = getattr(getattr(model, "policy", model), "parameters", None)
    return not callable(parameters) or all(each.isfinite().all() for each in parameters())


def preferences(model: Any, seen: Any, state: Any, starts: Array) -> Array | None:
    """How much a model likes each action, [rows, actions], or None if it cannot tell."""
    policy = getattr(model, "policy", model)
    if not hasattr(policy, "obs_to_tensor"):
        return None
    observations = policy.obs_to_tensor(seen)[0]
    if hasattr(policy, "q_net"):
        values = policy.q_net(observations)
    elif hasattr(policy, "quantile_net"):
        values = policy.quantile_net(observations).mean(dim=1)
    elif hasattr(policy, "lstm_actor"):
        tensor = next(policy.parameters()).new_tensor
        layers, _, units = policy.lstm_hidden_state_shape
        memory = state or np.zeros((2, layers, len(starts), units))
        found = policy.get_distribution(observations, tuple(map(tensor, memory)), tensor(starts))
        values = found[0].distribution.logits
    elif hasattr(policy, "get_distribution"):
        values = policy.get_distribution(observations).distribution.logits
    else:
        return None
    return np.asarray(values.detach().cpu())
