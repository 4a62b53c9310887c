"""Makes a run a game's `learned`: `python tools/ship.py RUN CONFIG_NAME`."""

from pathlib import Path

import click
import numpy as np

from card_agents import games
from card_agents.networks.value.network import UNIT
from card_agents.runs.checkpoint import write_checkpoint
from card_agents.runs.config import load_config
from card_agents.runs.run import Run


def ship(run: Run, path: Path) -> None:
    """Write the weights that play, with the config that trained them."""
    latest = run.latest()
    playing = {k: v for k, v in latest.arrays.items() if k.startswith(("actor.", "value."))}
    if "value.cards" in playing:  # Play rounds these anyway, and so they take half the room.
        playing["value.cards"] = np.rint(playing["value.cards"] * UNIT).astype(np.int16)
    write_checkpoint(path, playing, latest.metadata | {"config": run.config.as_dict()})


@click.command()
@click.argument("folder")
@click.argument("config_name")
def main(folder: str, config_name: str) -> None:
    if (run := Run(folder)).config != load_config(config_name):
        raise click.UsageError(f"{folder} was not trained with the config {config_name}")
    if run.config.game.solitaire and run.config.method != "td":
        raise click.UsageError("a solitaire ships only networks of the method td")
    ship(run, Path(games.__file__).parent / run.config.game.name / f"{config_name}.safetensors")


if __name__ == "__main__":
    main()
