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
    """One game of a solitaire, as `gymnasium.make` gives it. It can be pickled in mid-game.

    Args:
        game: A game's name or an environment id. `gymnasium.make` fills it in.
        render_mode: `"ansi"`, `"svg"`, `"rgb_array"`, `"human"` or None.
        **options: The game's options, and also `illegal` (by default `"lenient"`) and `starts`.

    Attributes:
        observation_layout: The named parts of an observation.
        action_layout: The named groups of actions.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, game: str, render_mode: str | None = None, **options: Any) -> None:
        self._open(game, render_mode, options)
        self.observation_space = spaces.float_box(self.observation_layout)
        self.action_space = spaces.action_space(self.batch)

    @locked
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start a new game.

        Args:
            seed: The seed of this game and of all later games.
            options: `{"deal": ...}` with a deal's number or dict, or `{"position": ...}`.

        Returns:
            The observation, and an info with `action_mask`, `won` and `illegal`.

        Raises:
            InputError: The deal or position is not valid, or has no legal first move.
        """
        step = self.batch.begin(implied_seed(self) if seed is None else seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._observed(step.observation[0]), self._shown(step)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Play one action.

        Args:
            action: The action. By default a masked action moves nothing, and counts as a step.

        Returns:
            The observation, the reward, `terminated`, `truncated`, and an info as from `reset`.

        Raises:
            InputError: The action is outside the action space.
            ResetNeededError: The game has not started, or is over.
        """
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
