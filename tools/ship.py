"""Makes a run a game's `learned`: `python tools/ship.py RUN CONFIG_NAME`."""

from pathlib import Path

import click
import numpy as np

from card_agents import games
from card_agents.networks.value.network import UNIT
from card_agents.runs.checkpoint import write_checkpoint
from card_agents.runs.config import load_config
from card_agents.runs.run import Run

# The prefix of the arrays that play. `ppo` is not shipped, since `learned` needs no torch.
_PLAYING = {"td": "value", "fast_ppo": "policy", "mmd": "actor"}


def ship(run: Run, path: Path) -> None:
    """Write the weights that play, with the config that trained them."""
    latest = run.latest()
    prefix = f"{_PLAYING[run.config.method]}."
    playing = {name: array for name, array in latest.arrays.items() if name.startswith(prefix)}
    if "value.cards" in playing:  # Play rounds these anyway, and so they take half the room.
        playing["value.cards"] = np.rint(playing["value.cards"] * UNIT).astype(np.int16)
    write_checkpoint(path, playing, latest.metadata | {"config": run.config.as_dict()})


@click.command()
@click.argument("folder")
@click.argument("config_name")
def main(folder: str, config_name: str) -> None:
    if (run := Run(folder)).config != load_config(config_name):
        raise click.UsageError(f"{folder} was not trained with the config {config_name}")
    game = run.config.game
    methods = ["td"] if game.solitaire else ["fast_ppo", "mmd"]
    if run.config.method not in methods:
        raise click.UsageError(f"{game.title} ships only networks of {' or '.join(methods)}")
    ship(run, Path(games.__file__).parent / game.name / f"{config_name}.safetensors")


if __name__ == "__main__":
    main()
