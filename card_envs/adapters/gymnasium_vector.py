"""A batch of solitaires as a native Gymnasium vector environment."""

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
from card_envs.engine.arguments import read_reset_options, refuse_batch_arguments
from card_envs.engine.batch import Batch, NextStepBatch, Step
from card_envs.engine.locks import locked
from card_envs.errors import InputError, ResetNeededError
from card_envs.options import Whole, unknown
from card_envs.render import RENDER_FPS, RENDER_MODES

_NextStepBatch = NextStepBatch  # Its name in pickles of version 1.
_NO_TIME_LIMIT = -1  # As `gymnasium.make` reads `max_episode_steps`.


def _read_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise unknown("autoreset_mode", mode, [each.value for each in AutoresetMode]) from None


class SolitaireVectorEnv(ManyGames, VectorEnv[Array, Array, Array]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    observation_mode = "same"

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        copy: bool = True,
        **options: Any,
    ) -> None:
        refuse_batch_arguments(options, allowed=("num_threads",))
        self._mode = mode = _read_mode(autoreset_mode)
        if max_episode_steps not in (None, _NO_TIME_LIMIT):
            # As with a TimeLimit wrapper, the lower limit holds.
            limit = Batch(game, **options).options.as_dict()["max_steps"]
            options["max_steps"] = Whole(1, limit).check(
                "max_episode_steps", min(max_episode_steps, limit)
            )
        same_step = mode == AutoresetMode.SAME_STEP
        batch = (NextStepBatch if mode == AutoresetMode.NEXT_STEP else Batch)(
            game, num_envs, autoreset=same_step, final_observation=same_step, copy=copy, **options
        )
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
    def copy(self) -> bool:
        return self.batch._copy

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.batch._reseed(draw_seed(generator))  # A game may be dealt before the next reset.
        self._np_random, self._np_random_seed = generator, ASSIGNED
        self._game_seeds[:] = None
        self._generators.clear()

    @locked
    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options` may hold a `reset_mask`, and a `deal`: one for all games, or one for each."""
        given = read_reset_options(options, known=("deal", "reset_mask"))
        if seed is None:
            self._follow_np_random()
        step = self.batch.reset(seed, given.get("deal"), given.get("reset_mask"))
        if seed is not None:
            self._note_seed(seed, given.get("reset_mask"))
            self._seed_np_random(seed)
        if self._mode == AutoresetMode.NEXT_STEP:  # As in a step, no mask is empty.
            step.action_mask[~step.action_mask.any(axis=1), 0] = 1
        step = self._shown(step)
        return step.observation, self._info(step.action_mask, step.won, step.illegal)

    @locked
    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._mode == AutoresetMode.DISABLED and self.batch.finished.any():
            raise ResetNeededError(
                f"game {self.batch.finished.argmax()} is over: "
                "reset it with options={'reset_mask': ...} before the next step"
            )
        step = self._shown(self.batch.step(actions))
        info = self._info(step.action_mask, step.won, step.illegal)
        if step.final_observation is not None:
            self._add_endings(info, step, step.final_observation)
        return step.observation, step.rewards[:, 0], step.terminated, step.truncated, info

    def sample_actions(self) -> Array:
        """A uniformly random legal action for each game."""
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

    def _shown(self, step: Step) -> Step:
        if self.render_mode == "human":
            self._attribute("render", 0)()
        if self.copy:
            return step
        # As in a `SyncVectorEnv`, only the observations are reused.
        names = "action_mask", "rewards", "terminated", "truncated", "won", "illegal"
        return step._replace(**{name: getattr(step, name).copy() for name in names})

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

    def _add_endings(self, info: dict[str, Any], step: Step, final: Array) -> None:
        ended = step.terminated | step.truncated
        if not ended.any():
            return
        observations = np.full(self.num_envs, None, object)
        for index, observation in zip(ended.nonzero()[0], final[ended], strict=True):
            observations[index] = observation
        masks = np.zeros_like(step.action_mask)
        if (cut_short := step.truncated.nonzero()[0]).size:
            masks[cut_short] = self.batch._final_masks(cut_short)
        last = self._info(masks, step.won.copy(), step.illegal & ended, ended)
        info |= {"final_obs": observations, "_final_obs": ended}
        info |= {"final_info": last, "_final_info": ended.copy()}
