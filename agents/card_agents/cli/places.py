"""The flags that say where jobs run."""

from collections.abc import Callable
from typing import Any

import click

from card_agents.sweeps.running import Place
from card_envs.errors import InputError

_FLAGS = (
    click.option("--address", metavar="HOST:PORT", help="Run on the Ray cluster with this head."),
    click.option("--cpus", type=click.IntRange(1, 1024), help="Of a local Ray.  [default: all]"),
    click.option("--serial", is_flag=True, help="Run in this process, without Ray."),
)


def place_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def read_place(serial: bool, address: str | None, cpus: int | None) -> Place:
    if serial + (address is not None) + (cpus is not None) > 1:
        raise InputError("give at most one of --serial, --address and --cpus")
    return Place(serial, address, cpus)
