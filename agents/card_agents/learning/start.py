"""Starting a run from the weights of another."""

from collections.abc import Mapping
from pathlib import Path

from card_agents.agent.option_checks import check_same_spaces
from card_agents.learning.trainer import Trainer
from card_agents.runs.checkpoint import read_checkpoint
from card_agents.runs.config import Config
from card_agents.runs.run import find_checkpoint
from card_envs.compiled import Array
from card_envs.errors import InputError


def give_first_weights(trainer: Trainer, config: Config, name: str) -> None:
    """Give a new trainer the weights of the run of this name, or say why they do not fit."""
    run, path = find_checkpoint(Path(name))
    source, refusal = run.config, f"a run cannot start from {name}"
    if source.game != config.game:
        raise InputError(f"{refusal}: it is for {source.game.name}, not for {config.game.name}")
    if source.method != config.method:
        raise InputError(f"{refusal}: its method is {source.method!r}, not {config.method!r}")
    check_same_spaces(f"{refusal}: it", config.game, source.options, config.options)
    checkpoint = read_checkpoint(path)
    if _shapes(checkpoint.arrays, config) != _shapes(trainer.arrays(), config):
        theirs, ours = source.flat(), config.flat()
        keys = [key for key in ours if "." in key and theirs[key] != ours[key]]
        listed = "; ".join(f"{key} = {theirs[key]!r}, not {ours[key]!r}" for key in keys)
        raise InputError(
            f"{refusal}: its network has another size or shape. "
            f"Its settings that differ are: {listed or 'none'}"
        )
    trainer.start_from(checkpoint)


def _shapes(arrays: Mapping[str, Array], config: Config) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in config.method_row.weights_in(arrays).items()}
