"""The environments that a training function is given. They count its steps.

A step is an action of the learner that a game receives, forced and masked ones too. The opponents'
moves are none, and nor is the action that next-step autoreset ignores.
"""

import threading
from typing import Any

from card_envs import Batch
from card_envs.adapters.gymnasium_vector import SolitaireVectorEnv
from card_envs.adapters.one_seat_vector import OneSeatVectorEnv
from card_envs.compiled import Array


class StepCounter:
    def __init__(self) -> None:
        self.steps, self._lock = 0, threading.Lock()

    def add(self, steps: int) -> None:
        with self._lock:
            self.steps += steps

    def __deepcopy__(self, memo: Any) -> "StepCounter":
        """A copy of an environment spends from the same budget."""
        return self

    def __reduce__(self) -> Any:
        raise TypeError("a task's environment cannot be pickled: its steps would go uncounted")


class _Counted:
    """Comes before a vector environment among a class's bases."""

    batch: Batch

    def __init__(self, counter: StepCounter, seed: int, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._counter = counter
        self._first_seed: int | None = seed  # For a first reset that is given none.

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        seed = self._first_seed if seed is None else seed
        shown = super().reset(seed=seed, options=options)  # type: ignore[misc]
        self._first_seed = None
        return shown

    def step(self, actions: Array) -> Any:
        live = self.batch.num_envs - int(self._ignored().sum())
        outcome = super().step(actions)  # type: ignore[misc]
        self._counter.add(live)
        return outcome

    def _ignored(self) -> Array:
        """The games whose next action is ignored."""
        return self.batch.finished


class CountedSolitaires(_Counted, SolitaireVectorEnv):
    pass


class CountedSeats(_Counted, OneSeatVectorEnv):
    def _ignored(self) -> Array:
        return self._ended
