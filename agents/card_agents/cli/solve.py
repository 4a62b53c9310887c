"""`card-envs solve`."""

import textwrap

import click
from tqdm import tqdm

from card_agents.cli.common import json_flag, options_flag, print_json, read_game, seed_flag
from card_agents.search.exact.solver import DEFAULT_MEMORY, DEFAULT_NODES, require_solitaire
from card_agents.solvers.boards import read_deal
from card_agents.solvers.deals import solve_each
from card_agents.solvers.implied_options import implied_options


@click.command("solve")
@click.argument("game_name", metavar="GAME")
@click.option(
    "--deal",
    required=True,
    metavar="N|FILE",
    help="A number, or a deal or a position as JSON or a board's text.",
)
@options_flag
@click.option(
    "--nodes", default=DEFAULT_NODES, show_default=True, help="The most positions to search."
)
@click.option("--memory", default=DEFAULT_MEMORY, show_default=True, help="The most MiB to use.")
@seed_flag
@json_flag
def command(
    game_name: str,
    deal: str,
    typed_options: tuple[str, ...],
    as_json: bool,
    **settings: int,
) -> None:
    """Decide whether a solitaire's deal or position can be won, seeing every card.

    The seed decides the redeals of La Belle Lucie after a deal from a file.
    """
    game, options = read_game(game_name, typed_options)
    require_solitaire(game)
    given = read_deal(deal, game)
    for name, value in implied_options(game_name, given, options).items():
        click.echo(f"The deal implies {name}={value}.", err=True)
        options[name] = value
    with tqdm(total=settings["nodes"], unit="node", unit_scale=True, leave=False, delay=5) as bar:
        (solution,) = solve_each(game.name, [given], report=bar.update, **settings, **options)
    if as_json:
        print_json(solution._asdict())
        return
    outcome = {
        "won": f"won in {len(solution.moves)} moves",
        "lost": "lost: no line wins",
        "unknown": "unknown: more --nodes or --memory may decide it",
    }
    click.echo(f"{outcome[solution.verdict]} ({solution.nodes:,} nodes)")
    for line in textwrap.wrap(" ".join(solution.moves), 80, break_on_hyphens=False):
        click.echo(line)
