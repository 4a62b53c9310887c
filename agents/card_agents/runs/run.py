"""A run's folder: its config, versions, checkpoints, series and learning curve."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from card_agents.files.formats import CONFIG
from card_agents.files.writing import locked, require_empty, write_text
from card_agents.runs.checkpoint import (
    Checkpoint,
    files_by_steps,
    path_for,
    read_checkpoint,
    write_checkpoint,
)
from card_agents.runs.config import BUDGETS, VERSIONS_FILE, Config, read_config
from card_agents.runs.curve import Curve
from card_agents.runs.series import SERIES_FOLDER, thinned
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.options import Whole

CONFIG_FILE, CURVE_FILE, CHECKPOINTS_FOLDER = "config.toml", "curve.csv", "checkpoints"
KEPT_CHECKPOINTS = 3
_MAY_CHANGE = (*BUDGETS, "threads", "eval_games")
_STEPS = Whole(0, 10**13)


class Run:
    """A training run, read from its folder. `train` returns one.

    Args:
        folder: The run's folder.
        config: The config that the folder holds, if the caller has read it already.

    Attributes:
        folder: The run's folder, as a `Path`. `card_agents.load` takes it.
        config: The run's `Config`.

    Raises:
        InputError: The folder holds no run, or its config is not valid.
    """

    def __init__(self, folder: str | os.PathLike[str], config: Config | None = None) -> None:
        self.folder = Path(folder)
        if not (self.folder / CONFIG_FILE).is_file():
            cause = (
                f"it has no {CONFIG_FILE}" if self.folder.is_dir() else "there is no such folder"
            )
            raise InputError(f"{self.folder} is not a run's folder: {cause}")
        self.config = config or read_config(self.folder / CONFIG_FILE, only_to_play=True)

    def checkpoints(self) -> list[Path]:
        """List the last checkpoints, from which training can go on.

        Returns:
            Their paths, with the oldest first.
        """
        return checkpoints_of(self.folder)

    def latest(self) -> Checkpoint:
        """Read the newest checkpoint.

        Returns:
            The checkpoint. Its `arrays` hold the weights, and its `steps` and `seconds` say how
            long the run had trained.

        Raises:
            InputError: There is no checkpoint yet, or the newest one is damaged.
        """
        return read_checkpoint(self._latest_path())

    def series(self) -> dict[int, Path]:
        """List the points of its training at which the run can play, as `FOLDER@STEPS`.

        Returns:
            The file of each point by its number of steps, in order. The last one is the newest
            checkpoint. A run of a release that kept no series offers its checkpoints.
        """
        checkpoints = files_by_steps(self.folder / CHECKPOINTS_FOLDER)
        if not checkpoints or not (files := files_by_steps(self.folder / SERIES_FOLDER)):
            return checkpoints
        end = max(checkpoints)
        return {steps: files[steps] for steps in thinned(files, end)} | {end: checkpoints[end]}

    def curve(self) -> list[dict[str, float]]:
        """Read the learning curve.

        Returns:
            A dict for each update, with `steps`, `seconds`, `games`, `win_rate`, `mean_return`
            and `loss`. A figure that the update does not have is left out.

        Raises:
            InputError: The file `curve.csv` is damaged.
        """
        return Curve(self.folder / CURVE_FILE).read()

    def _latest_path(self) -> Path:
        if not (paths := self.checkpoints()):
            raise InputError(f"the run {self.folder} has no checkpoint yet")
        return paths[-1]


def split_steps(name: Path) -> tuple[Path, int | None]:
    """The folder and the steps of `FOLDER@STEPS`. A folder that has this whole name wins."""
    start, at, typed = name.name.rpartition("@")
    if not at or name.is_dir() or not (name.parent / start).is_dir():
        return name, None
    if typed == "all":
        raise InputError(f"{name} is many agents, and only one fits here: give FOLDER@STEPS")
    return name.parent / start, _STEPS.check(f"the steps after @ in {name}", _STEPS.read(typed))


def points_of(name: object) -> list[str] | None:
    """For `FOLDER@all`, each point of the run's series as `FOLDER@STEPS`. Otherwise None."""
    typed = os.fspath(name) if isinstance(name, str | os.PathLike) else ""
    folder = typed.removesuffix("@all")
    if not folder or folder == typed or Path(typed).is_dir():
        return None
    run = Run(folder)
    run._latest_path()  # A run with no checkpoint is refused.
    return [f"{folder}@{steps}" for steps in run.series()]


def find_checkpoint(name: Path) -> tuple[Run, Path]:
    """A run and its latest checkpoint, or for `FOLDER@STEPS` the nearest file of its series."""
    folder, asked = split_steps(name)
    run = Run(folder)
    if asked is None or not (series := run.series()):
        return run, run._latest_path()
    return run, series[min(series, key=lambda steps: abs(steps - asked))]


def files_to_play(name: Path) -> dict[str, bytes]:
    """The files of a run's folder that plays as `name` does, by their paths in that folder."""
    run, path = find_checkpoint(name)
    config = (run.folder / CONFIG_FILE).read_bytes()
    return {CONFIG_FILE: config, f"{CHECKPOINTS_FOLDER}/{path.name}": path.read_bytes()}


def checkpoints_of(folder: Path) -> list[Path]:
    return list(files_by_steps(folder / CHECKPOINTS_FOLDER).values())


def add_checkpoint(folder: Path, arrays: Mapping[str, Array], steps: int, seconds: float) -> None:
    """Write a checkpoint, and delete those that are too old to keep."""
    path = path_for(folder / CHECKPOINTS_FOLDER, steps)
    write_checkpoint(path, arrays, {"steps": steps, "seconds": seconds})
    for old in checkpoints_of(folder)[:-KEPT_CHECKPOINTS]:
        old.unlink()


def write_config(folder: Path, config: Config) -> None:
    """This file is what makes a folder a run."""
    write_text(folder / CONFIG_FILE, config.as_toml())


@contextmanager
def claimed_run(
    folder: Path, config: Config, resume: bool, versions: Mapping[str, str]
) -> Iterator[Run]:
    """Keep a folder for training: a new or empty one or, with `resume`, that of the same run."""
    _check_folder(folder, config, resume)  # Before the lock, which is a file in the folder.
    with locked(folder):
        _check_folder(folder, config, resume)  # Another process may have been quicker.
        write_config(folder, config)
        if not (folder / VERSIONS_FILE).exists():
            about = {**CONFIG.label, **versions}
            write_text(folder / VERSIONS_FILE, json.dumps(about, indent=2) + "\n")
        yield Run(folder, config)


def _check_folder(folder: Path, config: Config, resume: bool) -> None:
    if not (folder / CONFIG_FILE).exists():
        require_empty(folder, "a run")
        return
    if not resume:
        raise InputError(f"{folder} already holds a run: resume it, or choose another folder")
    run = Run(folder, read_config(folder / CONFIG_FILE))
    started, asked = run.config.flat(), config.flat()
    for key in started | asked:
        if key not in _MAY_CHANGE and started.get(key) != asked.get(key):
            raise InputError(
                f"{run.folder} was started with {key} = {started.get(key)!r}, "
                f"so it cannot go on with {asked.get(key)!r}"
            )
    # A damaged curve or checkpoint is refused before any file changes.
    Curve(run.folder / CURVE_FILE).rows()
    if run.checkpoints():
        _check_budget(run, config)


def _check_budget(run: Run, config: Config) -> None:
    """A run's config must not claim less training than its network has had."""
    spent = run.latest()
    if (config.steps, config.minutes) == (run.config.steps, run.config.minutes):
        return  # A run's last update may pass its own budget.
    if config.steps is not None and config.steps < spent.steps:
        asked, done = f"steps = {config.steps}", f"{spent.steps:,} steps"
    elif config.minutes is not None and 60 * config.minutes < spent.seconds:
        asked, done = f"minutes = {config.minutes:g}", f"{spent.seconds / 60:.3g} minutes"
    else:
        return
    raise InputError(
        f"{run.folder} has already trained for {done}, so it cannot go on with {asked}: "
        "give a larger budget, or start a new run"
    )
