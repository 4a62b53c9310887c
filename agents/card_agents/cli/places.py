"""The flags of the commands that run jobs: where the jobs run, and where their results go."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from card_agents.jobs.running import Place
from card_envs.errors import InputError

out_flag = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the results. Give the same folder again to go on after a stop.",
)


def place_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command three flags, which reach it as one argument `place`."""

    @click.option("--address", metavar="HOST:PORT", help="Run on the Ray cluster with this head.")
    @click.option("--cpus", type=click.IntRange(1, 1024), help="Cores to use.  [default: all]")
    @click.option("--serial", is_flag=True, help="Run in this process, without Ray.")
    @functools.wraps(command)
    def with_place(serial: bool, address: str | None, cpus: int | None, **others: Any) -> None:
        if serial + (address is not None) + (cpus is not None) > 1:
            raise InputError("give at most one of --serial, --address and --cpus")
        command(place=Place(serial, address, cpus), **others)

    return with_place
