"""A run keeps a copy of each run that its config names, and trains with the copies.

So such a run may train on, move or be deleted, and the working folder may change.
"""

import dataclasses
from pathlib import Path

from card_agents.registry import parse_name
from card_agents.runs.config import Config
from card_agents.runs.run import CONFIG_FILE, checkpoints_of, files_to_play
from card_agents.runs.settings import SELF
from card_envs.errors import InputError

_START = "copies/start_from"


def missing_copies(config: Config, folder: Path | None = None) -> dict[str, bytes]:
    """The files of the copies that a run's folder still lacks, by their paths in that folder."""
    has_trained = folder is not None and bool(checkpoints_of(folder))
    runs = {_START: Path(config.start_from)} if config.start_from and not has_trained else {}
    for place, name in _opponents_by_place(config).items():
        if name == SELF or _copy_in(folder, place):
            continue
        if run := parse_name(name, config.game).folder:
            if has_trained:
                raise InputError(
                    f"{folder} cannot go on, since {place}, its copy of the opponent {name}, is "
                    f"missing: put it back, or start a new run with --start-from {folder}"
                )
            runs[place] = run
    return {
        f"{place}/{name}": contents
        for place, run in runs.items()
        if not _copy_in(folder, place)
        for name, contents in files_to_play(run).items()
    }


def with_copies(config: Config, folder: Path | None) -> Config:
    """The config with the folder's copies for its runs. After a checkpoint it has no start."""
    if config.opponents:
        places = _opponents_by_place(config).items()
        names = [_copy_in(folder, place) or name for place, name in places]
        config = config.replace(**{f"{config.opponents_table}.opponents": names})
    has_trained = folder is not None and bool(checkpoints_of(folder))
    start = None if has_trained else _copy_in(folder, _START) or config.start_from
    return dataclasses.replace(config, start_from=start)


def _opponents_by_place(config: Config) -> dict[str, str]:
    return {f"copies/opponent-{number}": name for number, name in enumerate(config.opponents, 1)}


def _copy_in(folder: Path | None, place: str) -> str | None:
    """The path of a copy, if all of it is there."""
    if folder and (folder / place / CONFIG_FILE).exists() and checkpoints_of(folder / place):
        return str((folder / place).absolute())
    return None
