"""A solitaire as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from card_envs.adapters import spaces
from card_envs.adapters.chance import implied_seed
from card_envs.adapters.one_game import FloatObservations
from card_envs.adapters.single import SingleGame
from card_envs.compiled import Array
from card_envs.engine.batch import Step
from card_envs.engine.locks import locked
from card_envs.render import RENDER_FPS, RENDER_MODES


class SolitaireEnv(FloatObservations, SingleGame, gymnasium.Env[Array, np.int64]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, game: str, render_mode: str | None = None, **options: Any) -> None:
        self._open(game, render_mode, options)
        self.observation_space = spaces.float_box(self.observation_layout)
        self.action_space = spaces.action_space(self.batch)

    @locked
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        step = self.batch.begin(implied_seed(self) if seed is None else seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._observed(step.observation[0]), self._shown(step)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        with self.batch._lock:
            step = self.batch.play(action)
            return (
                self._observed(step.observation[0]),
                step.rewards.item(),
                step.terminated.item(),
                step.truncated.item(),
                self._shown(step),
            )

    def _shown(self, step: Step) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {
            "action_mask": step.action_mask[0].copy(),
            "won": step.won.item(),
            "illegal": step.illegal.item(),
        }
