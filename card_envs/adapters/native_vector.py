"""What the native Gymnasium vector environments share."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from card_envs.adapters import spaces
from card_envs.adapters.chance import ASSIGNED, draw_seed, implied_seed
from card_envs.adapters.many_games import ManyGames
from card_envs.compiled import Array
from card_envs.engine.arguments import START_KEYS
from card_envs.engine.batch import Batch
from card_envs.errors import InputError, ResetNeededError
from card_envs.options import unknown
from card_envs.render import RENDER_FPS, RENDER_MODES

NO_TIME_LIMIT = -1  # As `gymnasium.make` reads `max_episode_steps`.
RESET_KEYS = (*START_KEYS, "reset_mask")


def read_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise unknown("autoreset_mode", mode, [each.value for each in AutoresetMode]) from None


class NativeVectorEnv(ManyGames, VectorEnv[Array, Array, Array]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    observation_mode = "same"

    def _open(self, batch: Batch, mode: AutoresetMode, render_mode: str | None) -> None:
        self._mode = mode
        self._show(batch, render_mode)
        self.num_envs = batch.num_envs
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        self.single_observation_space = spaces.box(self.observation_layout)
        self.single_action_space = spaces.action_space(self.batch)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @functools.cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """Made when first asked for, since its bounds take four times an observation's memory."""
        return batch_space(self.single_observation_space, self.num_envs)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return self._mode

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.batch._reseed(draw_seed(generator))  # A game may be dealt before the next reset.
        self._np_random, self._np_random_seed = generator, ASSIGNED
        self._game_seeds[:] = None
        self._generators.clear()

    def sample_actions(self) -> Array:
        """Choose a legal action for each game, uniformly at random.

        Returns:
            An action for each game.
        """
        return self.batch.sample_actions()

    def render(self) -> Any:
        """A frame for each game. A window shows the first."""
        return self.call("render")

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """What each game's method returns, or its attribute if that cannot be called."""
        return tuple(self._call(name, range(self.num_envs), arguments, keywords))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list or a tuple holds a value for each game. Anything else is given to all."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(
                f"expected a value of {name!r} for each of {self.num_envs} games, not {len(values)}"
            )
        self._assign(name, dict(enumerate(values)))

    def close_extras(self, **arguments: Any) -> None:
        self._viewer.close()

    def _shared_attribute(self, name: str) -> Any:
        return getattr(self, f"single_{name}" if name.endswith("_space") else name)

    def _follow_np_random(self) -> None:
        if (seed := implied_seed(self)) is not None:
            self.batch._reseed(seed)
            if self._np_random_seed != ASSIGNED:
                self._note_seed(seed)
        self._draw_from_assigned()

    def _seed_np_random(self, seed: Any) -> None:
        """Given a seed for each game, `np_random_seed` is a tuple, as in a `SyncVectorEnv`."""
        if not np.ndim(seed):
            super().reset(seed=int(seed))
        elif known := [int(each) for each in seed if each is not None]:
            self._np_random = np.random.default_rng(known)
            self._np_random_seed = self.get_attr("np_random_seed")  # type: ignore[assignment]

    def _require_live(self, ended: Array) -> None:
        if ended.any():
            raise ResetNeededError(
                f"game {ended.argmax()} is over: "
                "reset it with options={'reset_mask': ...} before the next step"
            )

    def _info(self, masks: Array, won: Array, illegal: Array, rows: Any = True) -> dict[str, Any]:
        present = np.full((3, self.num_envs), rows)
        return {
            "action_mask": masks,
            "_action_mask": present[0],
            "won": won,
            "_won": present[1],
            "illegal": illegal,
            "_illegal": present[2],
        }

    def _endings(self, ended: Array, final: Array, last_info: dict[str, Any]) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        for index, observation in zip(ended.nonzero()[0], final[ended], strict=True):
            observations[index] = observation
        return {
            "final_obs": observations,
            "_final_obs": ended,
            "final_info": last_info,
            "_final_info": ended.copy(),
        }
