"""`card-envs bench`."""

import math

import click

from card_agents.agent.option_checks import non_defaults
from card_agents.cli import speed
from card_agents.cli.common import json_flag, options_flag, print_json, print_tables, read_game
from card_agents.evaluation.result import versions
from card_agents.files.tables import with_column
from card_envs.errors import InputError
from card_envs.games import GAMES


@click.command("bench")
@click.argument("game_names", metavar="[GAME]...", nargs=-1)
@click.option("--num-envs", type=int, default=1024, show_default=True)
@click.option("--threads", type=int, default=1, show_default=True)
@click.option("--seconds", type=click.FloatRange(0.01, 600), default=1.0, show_default=True)
@options_flag
@json_flag
def command(
    game_names: tuple[str, ...],
    num_envs: int,
    threads: int,
    seconds: float,
    typed_options: tuple[str, ...],
    as_json: bool,
) -> None:
    """Measure random play in a batch, beside one environment."""
    if math.isnan(seconds):
        raise InputError("--seconds must be a number")
    chosen = {name: read_game(name, typed_options) for name in game_names or GAMES}
    bursts = {}
    for name, (game, options) in chosen.items():
        bursts[name, "batch"] = speed.batch_burst(game, num_envs, threads, **options)
        bursts[name, "single"] = speed.single_burst(game, **options)
    rates = speed.steps_a_second(bursts, seconds)
    rows = [(name, rates[name, "batch"], rates[name, "single"]) for name in chosen]
    if as_json:
        keys = "game", "steps_per_second", "single_steps_per_second"
        results = [
            dict(zip(keys, row, strict=True)) | {"options": game.options(**options).as_dict()}
            for row, (game, options) in zip(rows, chosen.values(), strict=True)
        ]
        about = {"num_envs": num_envs, "threads": threads, "versions": versions()}
        print_json({**about, "results": results})
        return
    heading = ["steps a second", f"batch of {num_envs:,}", "one environment", "ratio"]
    lines = [
        [name, f"{many:,.0f}", f"{one:,.0f}", f"{many / one:.1f}x"] for name, many, one in rows
    ]
    table = [heading, *lines]
    changed = [non_defaults(game.options(**options)) for game, options in chosen.values()]
    print_tables(with_column(table, "options", changed))
