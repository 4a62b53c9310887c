"""What `adaptive` and `equilibrium` win in sessions of Fifty-Two, from tables of other agents.

python benchmarks/sessions.py
"""

from typing import Any

import click

from card_agents.evaluation.protocol import evaluate

GAME = "FiftyTwoSession-v0"
# With `speed=0` it reads no record, which shows how much of its lead comes from adapting.
AGENTS = "adaptive", "equilibrium", "adaptive,speed=0"
TABLES = (
    ["bluffer,rate=0.8"],
    ["tight"],
    ["bluffer,rate=0.5"],
    ["bluffer,rate=0.2"],
    ["never_bluff"],
    ["loose"],
    ["heuristic"],
    ["tight", "bluffer,rate=0.8", "loose"],
    ["equilibrium", "tight", "bluffer,rate=0.8"],
    ["equilibrium"],
)


def _cell(figures: dict[str, Any], name: str, games: int) -> str:
    mean, low, high = (total / games for total in (figures[name], *figures[f"{name}_interval"]))
    return f"{mean:+.2f} ({low:+.2f} to {high:+.2f})".replace("-", "−")


def row(opponents: list[str], sessions: int) -> list[str]:
    results = {agent: evaluate(agent, GAME, sessions, opponents=opponents) for agent in AGENTS}
    games = results["adaptive"].options["session_games"]
    means = (_cell(results[agent].summary(), "mean_return", games) for agent in AGENTS[:2])
    leads = (
        _cell(results["adaptive"].against(results[other]), "mean_return_lead", games)
        for other in AGENTS[1:]
    )
    return [", ".join(f"`{name}`" for name in opponents), *means, *leads]


@click.command(help=__doc__)
@click.option("--sessions", default=1000, show_default=True, help="For each agent at each table.")
def main(sessions: int) -> None:
    click.echo(f"Antes a game, with 95% intervals, in {sessions:,} sessions of {GAME}.\n")
    click.echo("| table | `adaptive` | `equilibrium` | paired lead | lead over `speed=0` |")
    click.echo("| --- " * 5 + "|")
    for opponents in TABLES:
        click.echo(f"| {' | '.join(row(opponents, sessions))} |")


if __name__ == "__main__":
    main()
