"""The one run loop, which trains with any method."""

import os
import pkgutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from time import monotonic

import numpy as np
from tqdm import tqdm

from card_agents.evaluation.result import versions
from card_agents.files.writing import write_bytes
from card_agents.learning.copies import missing_copies, with_copies
from card_agents.learning.ctrl_c import CtrlC
from card_agents.learning.opponents import check_opponents, refuse_stored_code
from card_agents.learning.start import give_first_weights
from card_agents.learning.tensorboard_log import TensorBoardLog
from card_agents.learning.trainer import Trainer, Update
from card_agents.runs.config import Config
from card_agents.runs.curve import Curve
from card_agents.runs.run import CURVE_FILE, Run, add_checkpoint, claimed_run
from card_agents.runs.series import SeriesWriter
from card_envs.compiled import Array
from card_envs.errors import InputError, InputTypeError, needs_extra


def train(
    config: Config,
    folder: str | os.PathLike[str],
    *,
    resume: bool = False,
    progress: bool = False,
    on_checkpoint: Callable[[], object] | None = None,
) -> Run:
    """Train an agent, and write its run to a folder.

    With a budget in steps, the run ends with the same weights however often it was stopped.

    Args:
        config: The run's settings, from `load_config`.
        folder: A new or empty folder. `card_agents.load` makes an agent of it afterwards.
        resume: Go on with the run in the folder, or start it if the folder holds none. Only the
            budget, `threads` and `eval_games` may differ from the stored config.
        progress: Show a progress bar.
        on_checkpoint: A function that is called after each checkpoint is written. It gets no
            arguments. To measure the agent so far, load the folder in it.

    Returns:
        The finished `Run`, with its `folder`, `config` and `curve()`.

    Raises:
        InputError: The folder is in use or holds other files, the config does not fit the run
            that is resumed, an opponent or `start_from` does not fit, or training has diverged.
        MissingExtraError: The method needs the extra `train`.
        KeyboardInterrupt: Ctrl-C was pressed. All finished updates are saved.

    Example:
        >>> from card_agents.learning import load_config
        >>> run = train(load_config("golf", method="td", steps=1000), "runs/golf")
        >>> run.curve()[-1]["steps"] >= 1000
        True
    """
    if not isinstance(config, Config):
        raise InputTypeError(f"train takes what load_config gives, not {config!r:.60}")
    folder = Path(folder)
    trainer_class = trainer_for(config, folder if resume else None)
    return train_with(trainer_class, config, folder, resume, progress, on_checkpoint)


def train_with(
    make_trainer: Callable[[Config], Trainer],
    config: Config,
    folder: Path,
    resume: bool = False,
    progress: bool = False,
    on_checkpoint: Callable[[], object] | None = None,
) -> Run:
    """`train`, for a config that is known to be good."""
    about = versions("gymnasium", *config.method_row.libraries)
    with claimed_run(folder, config, resume, about) as run, _libraries_set_up(config):
        for name, contents in missing_copies(config, folder).items():
            write_bytes(folder / name, contents)
        RunLoop(run, progress, on_checkpoint).train(make_trainer)
    return run


def trainer_for(config: Config, resumed: Path | None = None) -> type[Trainer]:
    """Import a config's trainer, or refuse a config that cannot be trained. It writes nothing."""
    method = config.method_row
    if method.trainer is None:
        raise InputError(
            f"a run of the method {config.method!r} cannot be trained or resumed: {method.instead}"
        )
    refuse_stored_code(config)
    with needs_extra("train"):
        trainer_class: type[Trainer] = pkgutil.resolve_name(method.trainer)
    config = with_copies(config, resumed)
    with _libraries_set_up(config):
        check_opponents(config)
        if config.start_from:
            give_first_weights(trainer_class(config), config, config.start_from)
    return trainer_class


def _libraries_set_up(config: Config) -> AbstractContextManager[None]:
    if "torch" not in config.method_row.libraries:
        return nullcontext()
    from card_agents.learning.with_torch import torch_on_the_cpu

    return torch_on_the_cpu(config.threads)


class RunLoop:
    """Restores a run's checkpoint, and then updates, reports and saves until its budget is used."""

    def __init__(self, run: Run, progress: bool, on_checkpoint: Callable[[], object] | None):
        self.run, self.config = run, with_copies(run.config, run.folder)
        self._checkpoint = run.latest() if run.checkpoints() else None
        self.steps = self._saved_steps = self._checkpoint.steps if self._checkpoint else 0
        self.seconds = self._checkpoint.seconds if self._checkpoint else 0.0
        self._curve = Curve(run.folder / CURVE_FILE)
        self._shows_bar, self._on_checkpoint = progress, on_checkpoint

    @property
    def share_done(self) -> float:
        if self.config.minutes is not None:
            return min(self.seconds / (60 * self.config.minutes), 1.0)
        return min(self.steps / (self.config.steps or 1), 1.0)

    def train(self, make_trainer: Callable[[Config], Trainer]) -> None:
        if self.share_done == 1:
            return
        trainer = make_trainer(self.config)
        trainer.compile()
        if self._checkpoint:
            trainer.restore(self._checkpoint)
        elif self.config.start_from:
            give_first_weights(trainer, self.config, self.config.start_from)
        self._series = SeriesWriter(self.run.folder, self.steps)
        self._curve.rewind(self.steps)
        self._log = TensorBoardLog(self.run.folder / "tensorboard", self.steps + 1)
        self._bar = tqdm(
            desc=self.config.game.name,
            total=1000,
            initial=round(1000 * self.share_done),
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=1,
            disable=not self._shows_bar,
        )
        with closing(self._log), self._bar, (ctrl_c := CtrlC()).deferred():
            self._update_to_the_end(trainer, ctrl_c)

    def _update_to_the_end(self, trainer: Trainer, ctrl_c: CtrlC) -> None:
        arrays, start = trainer.arrays(), monotonic() - self.seconds
        while self.share_done < 1:
            try:
                with ctrl_c.allowed():
                    update = trainer.update(self.steps, self.share_done)
            except KeyboardInterrupt:
                self._save(arrays)  # Those from before the update, which is dropped.
                raise
            arrays, earlier = trainer.arrays(), self.steps
            self._check_finite(arrays, update, trainer.if_diverged)
            self.steps, self.seconds = self.steps + update.steps, monotonic() - start
            self._series.add(self.config.method_row.weights_in(arrays), self.steps, self.seconds)
            self.report(update)
            if self.steps // trainer.checkpoint_steps > earlier // trainer.checkpoint_steps:
                self._save(arrays)
        self._save(arrays)

    def report(self, update: Update) -> None:
        self._curve.extend(self.steps, {"seconds": self.seconds, **update.row})
        row = {name: value for name, value in update.row.items() if value is not None}
        self._log.add(self.steps, {**{f"rollout/{n}": v for n, v in row.items()}, **update.details})
        figures = [name for name in ("win_rate", "mean_return") if name in row]
        shown = [f"{name.replace('_', ' ')} {row[name]:.3f}" for name in figures]
        self._bar.set_postfix_str(", ".join([f"{self.steps:,} steps", *shown]), refresh=False)
        self._bar.update(round(1000 * self.share_done) - self._bar.n)

    def _save(self, arrays: Mapping[str, Array]) -> None:
        if self.steps == self._saved_steps:
            return
        self._series.write()
        add_checkpoint(self.run.folder, arrays, self.steps, self.seconds)
        self._saved_steps = self.steps
        if self._on_checkpoint:
            self._log.flush()
            self._on_checkpoint()

    def _check_finite(self, arrays: Mapping[str, Array], update: Update, advice: str) -> None:
        weights = [array for array in arrays.values() if array.dtype.kind == "f"]
        if not all(np.isfinite(each).all() for each in (update.row.get("loss") or 0, *weights)):
            saved = self._saved_steps
            kept = f"The checkpoint of {saved:,} steps is kept" if saved else "Nothing was saved"
            raise InputError(
                f"training diverged after {self.steps:,} steps, with a loss that is no longer "
                f"finite: {advice}. {kept}"
            )
