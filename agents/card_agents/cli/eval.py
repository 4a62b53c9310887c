"""`card-envs eval`."""

import contextlib
from pathlib import Path
from typing import Any

import click

from card_agents.cli.common import (
    first_deal_flag,
    json_flag,
    loop_guard_flag,
    options_flag,
    options_for,
    print_json,
    print_tables,
    read_game,
    runs_by_config,
    seed_flag,
)
from card_agents.cli.outputs import check_apart
from card_agents.evaluation import report
from card_agents.evaluation.lineup import LoadedAgents
from card_agents.evaluation.protocol import plan
from card_agents.files.writing import check_output
from card_agents.records import Recorder
from card_agents.registry import load, parse_name
from card_agents.text.agent import saving_replies
from card_envs.errors import InputError
from card_envs.games import find_game

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("eval")
@click.argument("game_name", metavar="GAME")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    required=True,
    help="A name, a run's folder or module:name. Repeat it to compare agents on the same deals.",
)
@click.option(
    "--opponent",
    "opponents",
    multiple=True,
    help="The agent in all other seats. Or repeat it for each seat.  [default: random]",
)
@click.option("--cross-play", is_flag=True, help="Play each agent against a table of each agent.")
@click.option("--games", type=int, default=1000, show_default=True, help="Games for each agent.")
@first_deal_flag
@click.option("--nodes", type=int, help="How many positions search or oracle may look at.")
@click.option(
    "--winnable", is_flag=True, help="Solve all deals, to report wins among winnable ones."
)
@click.option("--aivat", is_flag=True, help="In Fifty-Two, also report the return without luck.")
@click.option("--out", "outs", type=_FILE, multiple=True, help="Write a .json or a .csv file.")
@click.option("--record", type=_FILE, help="Save the games in this JSON Lines file.")
@loop_guard_flag
@options_flag
@seed_flag
@json_flag
def command(
    game_name: str,
    agents: tuple[str, ...],
    opponents: tuple[str, ...],
    cross_play: bool,
    games: int,
    nodes: int | None,
    winnable: bool,
    outs: tuple[Path, ...],
    record: Path | None,
    typed_options: tuple[str, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure agents on fixed deals that training never draws."""
    game, options = read_game(game_name, typed_options)
    if cross_play and (game.solitaire or opponents):
        raise InputError("--cross-play is for a table game, and takes no --opponent")
    if winnable and not game.solitaire:
        raise InputError("--winnable is for a solitaire")
    check_apart(outs, "--record", record)
    for out in outs:
        check_output(out, "--out", ".json", ".csv")
    options = options_for([*agents, *opponents], game, options)
    if nodes is not None:
        agents = _with_budget(agents, nodes, game.name, options)

    about: dict[str, Any] = settings | options | {"loaded": LoadedAgents()}
    line_ups = [[agent] for agent in agents] if cross_play else [list(opponents) or None]
    plans = [plan(a, game.name, games, opponents=o, **about) for a in agents for o in line_ups]
    seeds = {} if cross_play else runs_by_config(agents, game)
    players = [agent for each in plans for agent in each.lineup.agents]
    asked = [game.name, options, [agent.name for agent in players], games, settings]
    with (
        Recorder(record) if record else contextlib.nullcontext() as recorder,
        saving_replies(players, record, asked) as resumes,
    ):
        if recorder and resumes:
            recorder.resume()
        results = [plans[0].run(recorder, progress=True)]
        # Agents that have played these deals would bring along what they have seen and learned.
        results += [each.with_new_agents().run(recorder, progress=True) for each in plans[1:]]

    figures = report.figures(results, cross_play, seeds, solve_missing=winnable)
    for out in outs:
        report.write(out, figures, results)
    if as_json:
        print_json(figures)
    else:
        print_tables(*report.tables(figures))
        click.echo(report.why_no_interval(figures.get("results", [figures])), nl=False)


def _with_budget(
    agents: tuple[str, ...], nodes: int, game: str, options: dict[str, Any]
) -> tuple[str, ...]:
    named = [name for name in agents if parse_name(name, find_game(game)).built_in]
    takers = [name for name in named if "nodes" in load(name, game, **options).settings]
    if not takers:
        raise InputError(f"--nodes is for a search or an oracle, not for {', '.join(agents)}")
    return tuple(f"{name},nodes={nodes}" if name in takers else name for name in agents)
