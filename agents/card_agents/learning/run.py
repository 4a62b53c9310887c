"""A run's folder: its config, versions, checkpoints and learning curve."""

import csv
import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from card_agents.evaluation.result import versions
from card_agents.files import replacing
from card_agents.learning.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from card_agents.learning.config import BUDGETS, FORMAT_VERSION, Config, load_config
from card_envs.compiled import Array
from card_envs.errors import needs_extra

CONFIG, CURVE = "config.toml", "curve.csv"
KEPT_CHECKPOINTS = 3
_MAY_CHANGE = (*BUDGETS, "threads", "eval_games")


class Run:
    """The run in a folder, for reading. Only whoever is inside `Run.claim` writes to it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not (self.folder / CONFIG).is_file():
            cause = f"it has no {CONFIG}" if self.folder.is_dir() else "there is no such folder"
            raise ValueError(f"{self.folder} is not a run's folder: {cause}")
        self.config = load_config(self.folder / CONFIG)

    @classmethod
    @contextmanager
    def claim(cls, folder: Path, config: Config, resume: bool) -> Iterator["Run"]:
        """Start a run in a new or empty folder or, with `resume`, go on with the one in it."""
        with needs_extra("train"):
            from filelock import FileLock, Timeout
        _check_folder(folder, config, resume)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(folder / ".lock").acquire(timeout=0)
        except Timeout:
            raise ValueError(f"another process is training in {folder}") from None
        with held:
            _check_folder(folder, config, resume)  # Another process may have been quicker.
            _write_text(folder / CONFIG, config.as_toml())
            if not (folder / "versions.json").exists():
                packages = versions("gymnasium", "torch", "stable-baselines3", "sb3-contrib")
                about = {"format_version": FORMAT_VERSION, **packages}
                _write_text(folder / "versions.json", json.dumps(about, indent=2) + "\n")
            yield cls(folder)

    def checkpoints(self) -> list[Path]:
        """Oldest first."""
        return sorted((self.folder / "checkpoints").glob("[0-9]*.safetensors"))

    def latest(self) -> Checkpoint:
        if not (paths := self.checkpoints()):
            raise ValueError(f"the run {self.folder} has no checkpoint yet")
        return read_checkpoint(paths[-1])

    def save(self, steps: int, arrays: Mapping[str, Array], facts: Mapping[str, Any]) -> None:
        path = self.folder / "checkpoints" / f"{steps:013}.safetensors"
        write_checkpoint(path, arrays, {"steps": steps, **facts})
        for old in self.checkpoints()[:-KEPT_CHECKPOINTS]:
            old.unlink()

    def curve(self) -> list[dict[str, float]]:
        """The rows of the learning curve, without their empty cells."""
        rows = csv.DictReader(self._curve_lines())
        return [{name: float(cell) for name, cell in row.items() if cell} for row in rows]

    def rewind_curve(self, steps: int) -> None:
        """Drop the rows that a killed run wrote after its last checkpoint."""
        lines = self._curve_lines()
        kept = lines[:1] + [line for line in lines[1:] if int(line.partition(",")[0]) <= steps]
        _write_text(self.folder / CURVE, "".join(kept))

    def extend_curve(self, steps: int, row: Mapping[str, float | None]) -> None:
        with (self.folder / CURVE).open("a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            if not file.tell():
                writer.writerow(["steps", *row])
            writer.writerow([steps, *("" if v is None else f"{v:.7g}" for v in row.values())])

    def _curve_lines(self) -> list[str]:
        path = self.folder / CURVE
        lines = path.read_text("utf-8").splitlines(keepends=True) if path.exists() else []
        return [line for line in lines if line.endswith("\n")]  # A kill may cut the last short.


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
        if folder.exists() and any(path.name[0] != "." for path in folder.iterdir()):
            raise ValueError(f"{folder} is not empty: a run needs a folder of its own")
        return
    if not resume:
        raise ValueError(f"{folder} already holds a run: resume it, or choose another folder")
    run = Run(folder)
    theirs, mine = run.config.flat(), config.flat()
    for key in [key for key in theirs if key not in _MAY_CHANGE]:
        if theirs[key] != mine.get(key):
            raise ValueError(
                f"{folder} was started with {key} = {theirs[key]!r}, "
                f"so it cannot go on with {mine.get(key)!r}"
            )
    if run.checkpoints():
        run.latest()  # A damaged one is refused before any file changes.


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")
