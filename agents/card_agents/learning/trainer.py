"""What the run loop asks of a training method."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple, Protocol

from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array


class Update(NamedTuple):
    steps: int  # How many it made.
    row: Mapping[str, float | None]  # For the learning curve and TensorBoard.
    details: Mapping[str, float] = {}  # For TensorBoard alone.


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
