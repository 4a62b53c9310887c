"""One seat at a table as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from card_envs.adapters import spaces
from card_envs.adapters.seats import OneSeat, SeatStep
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.render import RENDER_FPS, RENDER_MODES, Viewer


class OneSeatEnv(gymnasium.Env[Array, np.int64]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self, game: str, opponents: Any = None, render_mode: str | None = None, **options: Any
    ) -> None:
        self._table = OneSeat(game, 1, opponents, **options)
        self.batch = self._table.batch
        self.observation_layout = self.batch.observation_layout
        self.action_layout = self.batch.action_layout
        self.observation_space = spaces.box(self.observation_layout)
        self.action_space = spaces.action_space(self.batch)
        self._viewer = Viewer(render_mode)
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        deal = (options or {}).get("deal")
        seen = self._table.reset(seed, None if deal is None else [deal])
        super().reset(seed=None if seed is None else int(seed))
        return seen.observation[0], self._shown(seen)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seen = self._table.step([inputs.read_action(action, self.batch.num_actions)])
        ending = seen.terminated.item(), seen.truncated.item()
        return seen.observation[0], seen.rewards.item(), *ending, self._shown(seen)

    def action_masks(self) -> Array:
        return np.asarray(self.batch.current().action_mask[0], bool)

    def legal_moves(self) -> dict[str, int]:
        return self.batch.legal_moves(0)

    def position(self) -> dict[str, Any]:
        return self.batch.position(0)

    def render(self) -> Any:
        seat = int(self._table.seats[0])
        return self._viewer.render(self.batch.game, self.batch.state_of(0), seat)

    def close(self) -> None:
        self._viewer.close()

    def _shown(self, seen: SeatStep) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        flags = {"won": seen.won.item(), "illegal": seen.illegal.item()}
        return {"action_mask": seen.action_mask[0], "seat": int(self._table.seats[0]), **flags}
