"""A run's folder: its config, versions, checkpoints and learning curve."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from card_agents.evaluation.result import versions
from card_agents.files import formats
from card_agents.files.writing import locked, require_empty, write_text
from card_agents.learning.config import BUDGETS, Config, load_config
from card_agents.learning.curve import Curve
from card_agents.networks.checkpoint import Checkpoint, write_checkpoint
from card_agents.networks.design import (
    CONFIG_FILE,
    checkpoint_path,
    checkpoints_of,
    config_file_of,
    latest_checkpoint,
)
from card_envs.compiled import Array
from card_envs.errors import InputError

CONFIG, CURVE = CONFIG_FILE, "curve.csv"
KEPT_CHECKPOINTS = 3
_WITH_TORCH = ("torch", "stable-baselines3", "sb3-contrib")
_MAY_CHANGE = (*BUDGETS, "threads", "eval_games")


class Run:
    """The run in a folder, for reading. Only whoever is inside `Run.claim` writes to it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.config = load_config(config_file_of(self.folder))
        self._curve = Curve(self.folder / CURVE)

    @classmethod
    @contextmanager
    def claim(cls, folder: Path, config: Config, resume: bool) -> Iterator["Run"]:
        """Start a run in a new or empty folder or, with `resume`, go on with the one in it."""
        _check_folder(folder, config, resume)
        with locked(folder):
            _check_folder(folder, config, resume)  # Another process may have been quicker.
            write_text(folder / CONFIG, config.as_toml())
            if not (folder / "versions.json").exists():
                packages = versions("gymnasium", *(_WITH_TORCH if config.uses_torch else ()))
                about = {**formats.CONFIG.label, **packages}
                write_text(folder / "versions.json", json.dumps(about, indent=2) + "\n")
            yield cls(folder)

    def checkpoints(self) -> list[Path]:
        """Oldest first."""
        return checkpoints_of(self.folder)

    def latest(self) -> Checkpoint:
        return latest_checkpoint(self.folder)

    def save(self, steps: int, arrays: Mapping[str, Array], facts: Mapping[str, Any]) -> None:
        write_checkpoint(checkpoint_path(self.folder, steps), arrays, {"steps": steps, **facts})
        for old in self.checkpoints()[:-KEPT_CHECKPOINTS]:
            old.unlink()

    def curve(self) -> list[dict[str, float]]:
        """The rows of the learning curve, without their empty cells."""
        return self._curve.read()

    def rewind_curve(self, steps: int) -> None:
        self._curve.rewind(steps)

    def extend_curve(self, steps: int, row: Mapping[str, float | None]) -> None:
        self._curve.extend(steps, row)


def new_folder(parent: Path, name: str) -> Path:
    """Make `parent/name-1`, or the first after it that does not exist."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        try:
            (folder := parent / f"{name}-{number}").mkdir()
        except FileExistsError:
            continue
        break
    return folder


def _check_folder(folder: Path, config: Config, resume: bool) -> None:
    if not (folder / CONFIG).exists():
        require_empty(folder, "a run")
        return
    if not resume:
        raise InputError(f"{folder} already holds a run: resume it, or choose another folder")
    run = Run(folder)
    theirs, mine = run.config.flat(), config.flat()
    for key in [key for key in theirs if key not in _MAY_CHANGE]:
        if theirs[key] != mine.get(key):
            raise InputError(
                f"{folder} was started with {key} = {theirs[key]!r}, "
                f"so it cannot go on with {mine.get(key)!r}"
            )
    # A damaged curve or checkpoint is refused before any file changes.
    Curve(folder / CURVE).rows()
    if run.checkpoints():
        _check_budget(run, config)


def _check_budget(run: Run, config: Config) -> None:
    """A run's config must not claim less training than its network has had."""
    spent = run.latest().facts
    if (config.steps, config.minutes) == (run.config.steps, run.config.minutes):
        return  # A run's last update may pass its own budget.
    if config.steps is not None and config.steps < spent["steps"]:
        asked, done = f"steps = {config.steps}", f"{spent['steps']:,} steps"
    elif config.minutes is not None and 60 * config.minutes < spent["seconds"]:
        asked, done = f"minutes = {config.minutes:g}", f"{spent['seconds'] / 60:.3g} minutes"
    else:
        return
    raise InputError(
        f"{run.folder} has already trained for {done}, so it cannot go on with {asked}: "
        "give a larger budget, or start a new run"
    )
