"""A stretch of training, whatever its method: the budget, the logs, the bar and Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from time import monotonic

import numpy as np
from tqdm import tqdm

from card_agents.learning.board import Board
from card_agents.learning.run import Run
from card_envs.compiled import Array
from card_envs.errors import InputError


class TrainingSession:
    """A method restores `checkpoint`, then updates and calls `count` until `over`, and `save`s."""

    def __init__(
        self, run: Run, progress: bool, on_checkpoint: Callable[[], object] | None
    ) -> None:
        self.run, self.config = run, run.config
        self.checkpoint = run.latest() if run.checkpoints() else None
        self.steps: int = self.checkpoint.facts["steps"] if self.checkpoint else 0
        self.seconds: float = self.checkpoint.facts["seconds"] if self.checkpoint else 0.0
        self.interrupted = False
        self._saved_steps, self._stops_at_once = self.steps, True
        self._tick = monotonic()
        self._shows_bar, self._on_checkpoint = progress, on_checkpoint

    @property
    def share_done(self) -> float:
        if self.config.minutes is not None:
            return min(self.seconds / (60 * self.config.minutes), 1.0)
        return min(self.steps / (self.config.steps or 1), 1.0)

    @property
    def over(self) -> bool:
        return self.interrupted or self.share_done == 1

    def count(
        self, steps: int, row: Mapping[str, float | None], details: Mapping[str, float] = {}
    ) -> None:
        """Count further steps. `row` joins the curve and TensorBoard, `details` only the latter."""
        now = monotonic()
        self.steps, self.seconds = self.steps + steps, self.seconds + now - self._tick
        self._tick = now
        self.run.extend_curve(self.steps, {"seconds": self.seconds, **row})
        scalars = {f"rollout/{name}": value for name, value in row.items() if value is not None}
        self._board.add(self.steps, scalars | dict(details))
        shown = [
            f"{name.replace('_', ' ')} {row[name]:.3f}"
            for name in ("win_rate", "mean_return")
            if row.get(name) is not None
        ]
        self._bar.set_postfix_str(", ".join([f"{self.steps:,} steps", *shown]), refresh=False)
        self._bar.update(round(1000 * self.share_done) - self._bar.n)

    def save(self, arrays: Mapping[str, Array]) -> None:
        if self.steps == self._saved_steps:
            return
        self.run.save(self.steps, arrays, {"seconds": self.seconds})
        self._saved_steps = self.steps
        if self._on_checkpoint:
            self._board.flush()
            self._on_checkpoint()

    def check_finite(self, values: Iterable[Array | float], advice: str) -> None:
        """Stop the run if a loss or a weight is no longer a finite number."""
        if not all(np.isfinite(each).all() for each in values):
            saved = self._saved_steps
            kept = f"The checkpoint of {saved:,} steps is kept" if saved else "Nothing was saved"
            raise InputError(
                f"training diverged after {self.steps:,} steps, with a loss that is no longer "
                f"finite: {advice}. {kept}"
            )

    def start_clock(self) -> None:
        """Leave the time so far, such as that of compiling, out of the budget."""
        self._tick, self._stops_at_once = monotonic(), False

    @contextmanager
    def updating(
        self,
        arrays: Mapping[str, Array],
        more: Callable[[], Mapping[str, Array]] = dict,
    ) -> Iterator[None]:
        """Ctrl-C drops the update in this block, and saves these arrays as they are now.

        `more` gives those of now that cost too much to copy before every update.
        """
        before = {name: array.copy() for name, array in arrays.items()}
        try:
            self._stops_at_once = True
            if self.interrupted:
                raise KeyboardInterrupt
            yield
            self._stops_at_once = False
        except KeyboardInterrupt:
            self._stops_at_once = False
            self.save({**before, **more()})
            raise

    @contextmanager
    def running(self) -> Iterator[None]:
        self.run.rewind_curve(self.steps)
        self._board = Board(self.run.folder / "tensorboard", self.steps + 1)
        self._bar = tqdm(
            desc=self.config.game.name,
            total=1000,
            initial=round(1000 * self.share_done),
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=1,
            disable=not self._shows_bar,
        )
        with closing(self._board), self._bar, self._deferring_ctrl_c():
            yield

    @contextmanager
    def _deferring_ctrl_c(self) -> Iterator[None]:
        """Between updates Ctrl-C waits, so that what is saved is whole."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        first_press = float("inf")

        def on_press(*_: object) -> None:
            nonlocal first_press
            # A launcher may pass one press on twice, so only a later one stops without saving.
            if monotonic() > first_press + 1:
                raise KeyboardInterrupt
            self.interrupted, first_press = True, min(first_press, monotonic())
            if self._stops_at_once:
                self._stops_at_once = False
                raise KeyboardInterrupt

        before = signal.signal(signal.SIGINT, on_press)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
