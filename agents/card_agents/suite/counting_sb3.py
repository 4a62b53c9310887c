"""The Stable-Baselines3 environment that a training function is given."""

from typing import Any

from card_agents.suite.counting import StepCounter
from card_envs.errors import needs_extra

with needs_extra("train"):
    from card_envs.adapters.sb3 import BatchVecEnv


class CountedVecEnv(BatchVecEnv):
    def __init__(self, counter: StepCounter, seed: int, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, seed=seed, **options)
        self._counter = counter

    def step_wait(self) -> Any:
        outcome = super().step_wait()
        self._counter.add(self.num_envs)
        return outcome
