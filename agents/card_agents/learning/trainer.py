"""What the run loop asks of a training method."""

import math
from collections.abc import Mapping
from time import monotonic
from typing import ClassVar, NamedTuple, Protocol

from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array

_FEWEST_UPDATES, _LONGEST_IN_SECONDS = 100, 1.0


class Update(NamedTuple):
    steps: int  # How many it made.
    row: Mapping[str, float | None]  # For the learning curve and TensorBoard.
    details: Mapping[str, float] = {}  # For TensorBoard alone.


class UpdateLength:
    """An update of a compiled learner takes a hundredth of the budget, or less in a long run."""

    def __init__(self, config: Config, steps: int, longest: int) -> None:
        self._most_steps = self._end = math.inf
        if budget := config.steps:  # Then the clock has no say, so the run can be repeated.
            self._most_steps = min(budget / _FEWEST_UPDATES, longest, budget - steps)
        elif minutes := config.minutes:
            self._end = monotonic() + min(60 * minutes / _FEWEST_UPDATES, _LONGEST_IN_SECONDS)

    def is_reached(self, made: int) -> bool:
        return made > 0 and (made >= self._most_steps or monotonic() >= self._end)


class Trainer(Protocol):
    """An update depends only on `arrays` and its arguments, so a resumed run ends the same."""

    if_diverged: ClassVar[str]  # What a user should change.
    checkpoint_steps: int

    def __init__(self, config: Config) -> None: ...

    def compile(self) -> None:
        """Do the slow work of a first update, before the clock starts. It learns nothing."""

    def start_from(self, checkpoint: Checkpoint) -> None:
        """Take another run's weights, which are the arrays of `Method.weights`, and no more."""

    def restore(self, checkpoint: Checkpoint) -> None: ...

    def update(self, steps: int, share_done: float) -> Update:
        """Play and learn for a moment, after `steps` steps and this share of the budget."""

    def arrays(self) -> dict[str, Array]:
        """All that a checkpoint holds. Later updates must not change these arrays."""
