"""Makes a run a game's `learned`: `python -m card_agents.learning.ship RUN CONFIG_NAME`."""

from pathlib import Path

import click

from card_agents import games
from card_agents.learning.config import load_config
from card_agents.learning.run import Run
from card_agents.networks.checkpoint import write_checkpoint
from card_agents.networks.value.weights import for_play_alone


def ship(run: Run, path: Path) -> None:
    """Write the weights that play, with the config that trained it."""
    latest = run.latest()
    playing = {k: v for k, v in latest.arrays.items() if k.startswith(("actor.", "value."))}
    write_checkpoint(path, for_play_alone(playing), latest.facts | {"config": run.config.as_dict()})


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
