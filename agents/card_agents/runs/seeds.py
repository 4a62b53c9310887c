"""Which runs are seeds of one config, and so may be pooled."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from card_agents.runs.run import Run, find_checkpoint, split_steps

_CHANGE_NO_NETWORK = ("format_version", "seed", "eval_games")


def seeds_by_config(folders: Mapping[int, Path]) -> dict[str, list[int]]:
    """The runs' numbers, by what sets their config apart. A network counts only once."""
    files = {number: find_checkpoint(folder)[1].resolve() for number, folder in folders.items()}
    distinct = {file: number for number, file in reversed(files.items())}
    trainings = {number: _training(folders[number]) for number in sorted(distinct.values())}
    keys = dict.fromkeys(key for training in trainings.values() for key in training)
    varied = [key for key in keys if _varies(key, trainings.values())]
    groups: dict[str, list[int]] = {}
    for number, training in trainings.items():
        label = ", ".join(f"{key}={training[key]}" for key in varied if key in training)
        groups.setdefault(label or ("the others" if varied else "all runs"), []).append(number)
    return groups


def _varies(key: str, trainings: Iterable[Mapping[str, Any]]) -> bool:
    """A key such as `ppo.gamma` that a run lacks says no more than its `method` does."""
    return len({repr(each.get(key)) for each in trainings if key in each or "." not in key}) > 1


def _training(name: Path) -> dict[str, Any]:
    """All that has made the network, but for the seed."""
    folder, asked = split_steps(name)
    run = Run(folder)
    config, done = run.config, run.latest()
    training = {k: v for k, v in config.flat().items() if k not in _CHANGE_NO_NETWORK}
    if config.minutes is None:
        del training["threads"]  # They only make it quicker.
    if asked is not None and asked < done.steps:
        training["checkpoint near"] = asked  # Each seed's own may lie a few steps apart.
    elif done.steps < (config.steps or 0) or done.seconds < 60 * (config.minutes or 0):
        training["stopped at"] = done.steps
    return training
