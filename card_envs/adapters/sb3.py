"""A batch as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from card_envs.adapters import spaces
from card_envs.adapters.seats import OneSeat
from card_envs.compiled import Array
from card_envs.errors import InputError, ResetNeededError
from card_envs.render import RENDER_FPS, RENDER_MODES, Viewer


class BatchVecEnv(VecEnv):
    """An ending's info holds `episode` as from a Monitor, `won` and `is_success`."""

    metadata: dict[str, Any]

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        seed: int | None = None,
        opponents: Any = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._table = OneSeat(game, num_envs, opponents, **options)
        self.batch = batch = self._table.batch
        if batch.game.solitaire and opponents is not None:
            raise InputError(f"{batch.game.title} has one player, so it takes no opponents")
        self.observation_layout, self.action_layout = batch.observation_layout, batch.action_layout
        self._viewer = Viewer(render_mode)
        self.render_mode = render_mode
        super().__init__(
            batch.num_envs, spaces.box(batch.observation_layout), spaces.action_space(batch)
        )
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}
        self._seed = seed
        self._actions: Any = None
        self._masks: Array | None = None
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.time()

    def set_opponents(self, opponents: Any) -> None:
        self._table.set_opponents(opponents)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. Each game has a stream of its own from the one seed."""
        self._seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Array:
        deals = [options.get("deal") for options in self._options]
        seen = self._table.reset(self._seed, deals if any(d is not None for d in deals) else None)
        self._seed = None
        self._reset_options()
        self._masks = seen.action_mask.view(bool)
        self._returns[:], self._lengths[:] = 0, 0
        return seen.observation

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        seen = following = self._table.step(self._actions)
        ended = seen.terminated | seen.truncated
        self._returns += seen.rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in seen.illegal.nonzero()[0].tolist():
            infos[index]["illegal"] = True
        if ended.any():
            seconds = time.time() - self._started
            for index in ended.nonzero()[0].tolist():
                total, length = self._returns.item(index), self._lengths.item(index)
                infos[index] |= {
                    "terminal_observation": seen.observation[index].copy(),
                    "TimeLimit.truncated": seen.truncated.item(index),
                    "episode": {"r": total, "l": length, "t": seconds},
                    "won": seen.won.item(index),
                    "is_success": seen.won.item(index),
                }
            self._returns[ended], self._lengths[ended] = 0, 0
            following = self._table.reset(where=ended)
        self._masks = following.action_mask.view(bool)
        return following.observation, seen.rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        if self._masks is None:
            raise ResetNeededError("no game has been dealt yet: call reset() first")
        return self._masks.copy()

    def get_images(self) -> Sequence[Any]:
        states = map(self.batch.state_of, range(self.num_envs))
        seats = self._table.seats.tolist()
        game = self.batch.game
        return [self._viewer.render(game, *view) for view in zip(states, seats, strict=True)]

    def close(self) -> None:
        self._viewer.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise InputError("the games of a batch share their attributes, so give no indices")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            masks = self.action_masks()
            return list(masks if indices is None else masks[list(self._get_indices(indices))])
        if method_name in ("legal_moves", "position"):
            return [getattr(self.batch, method_name)(game) for game in self._get_indices(indices)]
        raise AttributeError(
            f"the games have action_masks, legal_moves and position, but no {method_name!r}"
        )

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        # Endings carry a Monitor's statistics, which is what Stable-Baselines3 asks this for.
        return [wrapper_class.__name__ == "Monitor"] * len(list(self._get_indices(indices)))
