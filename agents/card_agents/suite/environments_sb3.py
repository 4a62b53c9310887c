"""The Stable-Baselines3 environment that a training function is given."""

from typing import Any

from card_agents.suite.environments import Limited
from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("train"):
    from card_envs.adapters.sb3 import BatchVecEnv


class LimitedVecEnv(Limited, BatchVecEnv):
    def reset(self) -> Array:
        self._limits.refuse_held_out([each.get("deal") for each in self._options], self._seed)
        return super().reset()

    def step_wait(self) -> Any:
        self._limits.width = self.num_envs
        self._limits.spend(self.num_envs)
        return super().step_wait()

    def _observed(self, observations: Array) -> Array:
        shown = super()._observed(observations)
        shown[..., self._limits.hidden_places] = 0
        return shown
