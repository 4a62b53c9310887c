"""A batch of solitaires as a native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from card_envs.adapters.native_vector import NO_TIME_LIMIT, RESET_KEYS, NativeVectorEnv, read_mode
from card_envs.compiled import Array
from card_envs.engine.arguments import read_reset_options, refuse_batch_arguments
from card_envs.engine.batch import Batch, NextStepBatch, Step
from card_envs.engine.locks import locked
from card_envs.options import Whole

_NextStepBatch = NextStepBatch  # Its name in pickles of version 1.


class SolitaireVectorEnv(NativeVectorEnv):
    """Many games of a solitaire, as `gymnasium.make_vec` gives them. Observations are int8.

    Args:
        game: A game's name or an environment id. `gymnasium.make_vec` fills it in.
        num_envs: The number of games.
        autoreset_mode: Gymnasium's `AutoresetMode`, which says when a finished game restarts.
        max_episode_steps: A limit on an episode's steps. It can only lower the option `max_steps`.
        render_mode: `"ansi"`, `"svg"`, `"rgb_array"`, `"human"` or None.
        copy: If false, the next step overwrites the array of observations.
        illegal: `"lenient"` lets a masked action move nothing, and `"raise"` makes it an error.
        **options: The game's options, and also `num_threads` and `starts`.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        copy: bool = True,
        illegal: str = "lenient",
        **options: Any,
    ) -> None:
        refuse_batch_arguments(options, allowed=("num_threads",))
        mode = read_mode(autoreset_mode)
        if max_episode_steps not in (None, NO_TIME_LIMIT):
            # As with a TimeLimit wrapper, the lower limit holds.
            limit = Batch(game, **options).options.as_dict()["max_steps"]
            options["max_steps"] = Whole(1, limit).check(
                "max_episode_steps", min(max_episode_steps, limit)
            )
        same_step = mode == AutoresetMode.SAME_STEP
        options |= {"copy": copy, "illegal": illegal}
        batch = (NextStepBatch if mode == AutoresetMode.NEXT_STEP else Batch)(
            game, num_envs, autoreset=same_step, final_observation=same_step, **options
        )
        self._open(batch, mode, render_mode)

    @property
    def copy(self) -> bool:
        return self.batch._copy

    @locked
    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options` may hold a `reset_mask`, and a `deal` or a `position`: one, or one for each."""
        given = read_reset_options(options, known=RESET_KEYS)
        where = given.get("reset_mask")
        if seed is None:
            self._follow_np_random()
        step = self.batch.reset(seed, given.get("deal"), where, positions=given.get("position"))
        if seed is not None:
            self._note_seed(seed, where)
            self._seed_np_random(seed)
        if self._mode == AutoresetMode.NEXT_STEP:  # As in a step, no mask is empty.
            step.action_mask[~step.action_mask.any(axis=1), 0] = 1
        step = self._shown(step)
        return step.observation, self._info(step.action_mask, step.won, step.illegal)

    @locked
    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._mode == AutoresetMode.DISABLED:
            self._require_live(self.batch.finished)
        step = self._shown(self.batch.step(actions))
        info = self._info(step.action_mask, step.won, step.illegal)
        if step.final_observation is not None:
            self._add_endings(info, step, step.final_observation)
        return step.observation, step.rewards[:, 0], step.terminated, step.truncated, info

    def _shown(self, step: Step) -> Step:
        if self.render_mode == "human":
            self._attribute("render", 0)()
        if self.copy:
            return step
        # As in a `SyncVectorEnv`, only the observations are reused.
        names = "action_mask", "rewards", "terminated", "truncated", "won", "illegal"
        return step._replace(**{name: getattr(step, name).copy() for name in names})

    def _add_endings(self, info: dict[str, Any], step: Step, final: Array) -> None:
        ended = step.terminated | step.truncated
        if not ended.any():
            return
        masks = np.zeros_like(step.action_mask)
        if (cut_short := step.truncated.nonzero()[0]).size:
            masks[cut_short] = self.batch._final_masks(cut_short)
        last = self._info(masks, step.won.copy(), step.illegal & ended, ended)
        info |= self._endings(ended, final, last)
