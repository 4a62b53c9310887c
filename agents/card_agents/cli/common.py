"""The flags and the output that the subcommands share. They import heavy things when run."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import click

from card_agents.evaluation.report import FEWEST_RUNS
from card_agents.files.tables import plain_table
from card_agents.multiagent.slow_agents import MAX_DECISIONS
from card_agents.registry import fixed_by, load, parse_name
from card_agents.runs.seeds import seeds_by_config
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import unknown

options_flag = click.option(
    "-o", "--option", "typed_options", multiple=True, metavar="NAME=VALUE", help="A game's option."
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_flag = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
first_deal_flag = click.option(
    "--first-deal", type=int, default=1, show_default=True, help="The number of the first deal."
)
loop_guard_flag = click.option(
    "--loop-guard/--no-loop-guard",
    default=None,
    help="Keep the agents out of loops.  [default: all but random]",
)
max_decisions_flag = click.option(
    "--max-decisions",
    type=int,
    default=MAX_DECISIONS,
    show_default=True,
    help="The most decisions to ask of slow agents.",
)


def read_game(name: str, typed_options: Sequence[str]) -> tuple[Game, dict[str, Any]]:
    """The game of a name or an id, and only those options that the id or `-o` fixes."""
    game, options = fixed_by(name)
    return game, options | read_options(game, typed_options)


def read_options(game: Game, typed_options: Sequence[str]) -> dict[str, Any]:
    kinds, options = game.options_class.kinds(), dict[str, Any]()
    for typed in typed_options:
        name, equals, text = (part.strip() for part in typed.partition("="))
        if not equals:
            raise InputError(f"an option is written -o NAME=VALUE, not -o {typed[:60]}")
        if name not in kinds:
            raise unknown("option", name, kinds)
        value = kinds[name].check(name, kinds[name].read(text))
        if options.setdefault(name, value) != value:
            raise InputError(f"the option {name} is given twice, as {options[name]} and {value}")
    return options


def options_for(agents: Sequence[str | None], game: Game, given: dict[str, Any]) -> dict[str, Any]:
    """The options of the first run among these agents, but for those given. Else just those."""
    runs = [name for name in agents if name and parse_name(name, game).folder]
    return load(runs[0], game.name, **given).options.as_dict() if runs else given


def runs_by_config(agents: Sequence[str], game: Game) -> dict[str, list[int]]:
    """The places of the runs among these agents by their config, if there are enough to pool."""
    names = [parse_name(agent, game) for agent in agents]
    folders = {place: name.folder for place, name in enumerate(names) if name.folder}
    return seeds_by_config(folders) if len(folders) >= FEWEST_RUNS else {}


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def print_tables(*tables: Sequence[Sequence[str]]) -> None:
    click.echo("\n\n".join(map(plain_table, tables)))
