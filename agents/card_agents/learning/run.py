"""A run's folder: its config, versions, checkpoints and learning curve."""

import csv
import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from card_agents import storage
from card_agents.evaluation.result import versions
from card_agents.learning.config import BUDGETS, Config, load_config
from card_agents.networks.checkpoint import Checkpoint, write_checkpoint
from card_agents.networks.design import (
    CONFIG_FILE,
    checkpoint_path,
    checkpoints_of,
    config_file_of,
    latest_checkpoint,
    require_empty,
)
from card_agents.storage import locked, naming, write_text
from card_envs.compiled import Array
from card_envs.errors import InputError

CONFIG, CURVE = CONFIG_FILE, "curve.csv"
_VERSION = storage.CURVE.key
KEPT_CHECKPOINTS = 3
_WITH_TORCH = ("torch", "stable-baselines3", "sb3-contrib")
_MAY_CHANGE = (*BUDGETS, "threads", "eval_games")


class Run:
    """The run in a folder, for reading. Only whoever is inside `Run.claim` writes to it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.config = load_config(config_file_of(self.folder))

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
                about = {**storage.CONFIG.label, **packages}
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
        rows = self._curve_rows()
        return [
            {k: float(cell) for k, cell in row.items() if cell and k != _VERSION} for row in rows
        ]

    def rewind_curve(self, steps: int) -> None:
        """Drop the rows that a killed run wrote after its last checkpoint."""
        kept = [
            row | storage.CURVE.label for row in self._curve_rows() if float(row["steps"]) <= steps
        ]
        lines = [kept[0], *(row.values() for row in kept)] if kept else []
        write_text(self.folder / CURVE, "".join(",".join(map(str, line)) + "\n" for line in lines))

    def extend_curve(self, steps: int, row: Mapping[str, float | None]) -> None:
        path = self.folder / CURVE
        with naming(path), path.open("a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            if not file.tell():
                writer.writerow(["steps", *row, _VERSION])
            cells = ("" if value is None else f"{value:.7g}" for value in row.values())
            writer.writerow([steps, *cells, storage.CURVE.version])

    def _curve_rows(self) -> list[dict[str, Any]]:
        path, rows = self.folder / CURVE, list(csv.DictReader(self._curve_lines()))
        if rows:  # A curve without the column is of version 1.
            storage.CURVE.check(rows[0].get(_VERSION) or 1, path)
        for line, row in enumerate(rows, start=2):
            try:
                float(row["steps"])
            except (KeyError, TypeError, ValueError):
                raise InputError(f"{path}, line {line}: there is no number of steps") from None
        return rows

    def _curve_lines(self) -> list[str]:
        path = self.folder / CURVE
        text = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
        lines = text.splitlines(keepends=True)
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
        require_empty(folder)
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
    if run.checkpoints():
        run.latest()  # A damaged one is refused before any file changes.
