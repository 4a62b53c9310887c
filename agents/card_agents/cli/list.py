"""`card-envs list`."""

import dataclasses
from typing import Any

import click

from card_agents.cli.common import json_flag, print_json, print_tables
from card_agents.files.tables import TextTable
from card_agents.registry import agent_names
from card_envs.games import GAMES, Game, find_preset


def _description(game: Game) -> dict[str, Any]:
    defaults = game.options()
    seats: Any = defaults.kinds().get("num_players")
    return {
        "name": game.name,
        "players": [seats.low, seats.high] if seats else [1, 1],
        "actions": game.action_layout(defaults).size,
        "observation_size": game.observation_layout(defaults).size,
        "ids": game.ids,
        "options": defaults.as_dict(),
        "agents": agent_names(game),
    }


@click.command("list")
@click.argument("game_name", metavar="[GAME]", required=False)
@json_flag
def command(game_name: str | None, as_json: bool) -> None:
    """Show the games, or one game's ids, options and agents."""
    games = [find_preset(game_name)[0]] if game_name else [*GAMES.values()]
    described = [_description(game) for game in games]
    if as_json:
        print_json({"games": described})
        return
    table = [["game", "id", "players", "actions", "observation", "agents"]]
    for each in described:
        players = "-".join(map(str, dict.fromkeys(each["players"])))
        sizes = str(each["actions"]), str(each["observation_size"])
        table.append(
            [each["name"], next(iter(each["ids"])), players, *sizes, " ".join(each["agents"])]
        )
    print_tables(table, *(_details(games[0]) if game_name else ()))


def _details(game: Game) -> list[TextTable]:
    ids = [[name, " ".join(f"{k}={v}" for k, v in sets.items())] for name, sets in game.ids.items()]
    options = [
        [field.name, repr(field.default), str(field.metadata["kind"])]
        for field in dataclasses.fields(game.options_class)
    ]
    return [[["id", "sets"], *ids], [["option", "default", "values"], *options]]
