"""`card-envs rank`."""

import dataclasses
from importlib import metadata
from pathlib import Path
from typing import Any

import click

from card_agents.cli.common import (
    first_deal_flag,
    json_flag,
    loop_guard_flag,
    max_decisions_flag,
    options_flag,
    print_json,
    read_game,
    seed_flag,
)
from card_agents.cli.places import place_flags
from card_agents.jobs.running import Place
from card_agents.multiagent.ranking.measure import USUAL_GAMES, rank_in
from card_agents.multiagent.ranking.result import check_destination
from card_envs.games import OUR_GAMES


@click.command("rank")
@click.argument("game_name", metavar="GAME")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    required=True,
    help="A name, a run's folder or module:name. Repeat it. FOLDER@all is every point of a run.",
)
@click.option(
    "--games",
    type=int,
    help=f"Games for each pair.  [default: {USUAL_GAMES}, or what fits --max-decisions]",
)
@click.option(
    "--out",
    "outs",
    type=click.Path(path_type=Path),
    multiple=True,
    help="Write an .html page, or a .json or .csv file.",
)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the finished games here, to go on after a stop or to add an agent.  "
    "[default: NAME-games with --out NAME.html]",
)
@first_deal_flag
@max_decisions_flag
@place_flags
@loop_guard_flag
@options_flag
@seed_flag
@json_flag
def command(
    game_name: str,
    outs: tuple[Path, ...],
    folder: Path | None,
    place: Place,
    typed_options: tuple[str, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Rank agents in a table game, and find the cycles among them."""
    game, options = read_game(game_name, typed_options)
    for out in outs:
        check_destination(out)
    if folder is None and outs:
        folder = outs[0].with_name(f"{outs[0].stem}-games")
    if place == Place():  # No flag says where. Ray's workers know only the installed games.
        is_installed = game in OUR_GAMES or metadata.entry_points(group="card_envs.games")
        place = dataclasses.replace(place, serial=not is_installed, may_skip_ray=True)
    settings |= {"folder": folder, "given_options": options, "progress": True}
    found = rank_in(place, game_name=game.name, **settings)
    for out in outs:
        found.write(out)
    if folder is not None:
        click.echo(f"The games are kept in {folder}", err=True)
    if as_json:
        print_json(found.summary())
    else:
        click.echo(found)
