"""A batch of solitaires as a native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from card_envs.adapters import spaces
from card_envs.compiled import Array
from card_envs.engine.batch import Batch, NextStepBatch, Step
from card_envs.engine.single import refuse_batch_arguments
from card_envs.errors import ResetNeededError
from card_envs.options import unknown
from card_envs.render import RENDER_FPS, RENDER_MODES, Viewer

_NextStepBatch = NextStepBatch  # Its name in pickles of version 1.


def _read_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise unknown("autoreset_mode", mode, [each.value for each in AutoresetMode]) from None


class SolitaireVectorEnv(VectorEnv[Array, Array, Array]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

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
        if max_episode_steps is not None:  # As with a TimeLimit wrapper, the lower limit holds.
            limit = Batch(game, **options).options.as_dict()["max_steps"]
            options["max_steps"] = min(max_episode_steps, limit)
        same_step = mode == AutoresetMode.SAME_STEP
        self.batch = (NextStepBatch if mode == AutoresetMode.NEXT_STEP else Batch)(
            game, num_envs, autoreset=same_step, final_observation=same_step, copy=copy, **options
        )
        self.num_envs = self.batch.num_envs
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        self._viewer = Viewer(render_mode)
        self.render_mode = render_mode
        self.observation_layout = self.batch.observation_layout
        self.action_layout = self.batch.action_layout
        self.single_observation_space = spaces.box(self.observation_layout)
        self.single_action_space = spaces.action_space(self.batch)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options` may hold a `reset_mask`, and a `deal`: one for all games, or one for each."""
        options = options or {}
        step = self.batch.reset(seed, options.get("deal"), options.get("reset_mask"))
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        if self._mode == AutoresetMode.NEXT_STEP:
            step.action_mask[self.batch.finished, 0] = 1
        return step.observation, self._info(step.action_mask, step.won, step.illegal)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._mode == AutoresetMode.DISABLED and self.batch.finished.any():
            raise ResetNeededError(
                f"game {self.batch.finished.argmax()} is over: "
                "reset it with options={'reset_mask': ...} before the next step"
            )
        step = self.batch.step(actions)
        info = self._info(step.action_mask, step.won, step.illegal)
        if step.final_observation is not None:
            self._add_endings(info, step, step.final_observation)
        if self.render_mode == "human":
            self.render()
        return step.observation, step.rewards[:, 0], step.terminated, step.truncated, info

    def sample_actions(self) -> Array:
        """A uniformly random legal action for each game."""
        return self.batch.sample_actions()

    def action_masks(self) -> Array:
        return self.batch.current().action_mask.astype(bool)

    def render(self) -> Any:
        """A frame for each game. A window shows the first."""
        games = range(1 if self.render_mode == "human" else self.num_envs)
        states = [self.batch.state_of(index) for index in games]
        return tuple(self._viewer.render(self.batch.game, state, 0) for state in states)

    def close_extras(self, **arguments: Any) -> None:
        self._viewer.close()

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
        last = self._info(masks, step.won.copy(), step.illegal & ended, ended)
        info |= {"final_obs": observations, "_final_obs": ended}
        info |= {"final_info": last, "_final_info": ended.copy()}
