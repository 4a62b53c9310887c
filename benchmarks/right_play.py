"""Fifty-Two's tables in docs/results.md and docs/right-play.md.

python benchmarks/right_play.py exploitability    # about an hour
python benchmarks/right_play.py solving           # about five minutes
python benchmarks/right_play.py aivat

Each result is kept in --out, and is not worked out again.
"""

import functools
import json
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from card_agents import evaluate
from card_agents.bluffing import exploitability
from card_agents.bluffing.options import settle_options
from card_agents.files.writing import write_text
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.solving import solve
from card_agents.stats.figures import with_interval

BOOK, PRESET = "FiftyTwo-v0", "FiftyTwoBluff-v0"
RULES_OF_THUMB = ("never_bluff", "bluffer", "tight", "loose", "adaptive")
NEARLY_RIGHT = "equilibrium", "learned"  # Their small figures need AIVAT.
EVERY_AGENT = (*NEARLY_RIGHT, "search", "heuristic", *RULES_OF_THUMB, "random")
# By game and number of players.
EXPLOITED = {
    (PRESET, 4): EVERY_AGENT,
    (BOOK, 6): EVERY_AGENT,
    (PRESET, 2): NEARLY_RIGHT,
    (BOOK, 2): NEARLY_RIGHT,
    (PRESET, 3): ("equilibrium",),
    **{(BOOK, players): ("equilibrium",) for players in (3, 4, 5)},
}
RESPONSE_HANDS = {"equilibrium": 2_000_000, "learned": 600_000, "search": 6000}
USUAL_RESPONSE_HANDS = 100_000
MATCHES = [
    (PRESET, "equilibrium", "equilibrium"),
    (PRESET, "equilibrium", "bluffer"),
    (PRESET, "learned", "equilibrium"),
    (PRESET, "bluffer", "tight"),
    (PRESET, "equilibrium", "random"),
    (PRESET, "equilibrium", "heuristic"),
    (BOOK, "equilibrium", "tight"),
]
MATCH_GAMES = 12_000


def kept(out: Path, name: str, work: Callable[[], Any]) -> Any:
    path = out / f"{re.sub(r'[^A-Za-z0-9]+', '-', name)}.json"
    if not path.exists():
        write_text(path, json.dumps(work()))
    return json.loads(path.read_text(encoding="utf-8"))


def print_table(heading: list[str], rows: Iterable[list[str]]) -> None:
    click.echo(f"| {' | '.join(heading)} |\n{'| --- ' * len(heading)}|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")


def antes(value: float) -> str:
    if abs(value) >= 1e5:
        return f"{value / 1e6:.1f} million"
    return f"{value:z,.{4 if abs(value) < 0.01 else 2}f}"


def exploited(agent: str, game: str, players: int) -> dict[str, Any]:
    hands = RESPONSE_HANDS.get(agent, USUAL_RESPONSE_HANDS)
    about = {"response_hands": hands, "aivat": agent in NEARLY_RIGHT, "num_players": players}
    *exact, bound = exploitability(agent, game, **about)
    return bound | {"exact": exact[0]["chips_a_game"] if exact else None}


def bound_cell(found: dict[str, Any]) -> str:
    """A mean that a few games may decide says nothing, so it is left out."""
    figures = [found[f"chips_a_game{end}"] for end in ("", "_low", "_high")]
    if None in figures:
        return f"none; median {found['chips_a_game_median']:z,.2f}"
    shown = (f"{each:z.3f}" if abs(figures[0]) < 1 else antes(each) for each in figures)
    return "{} ({} to {})".format(*shown)


def exploitability_row(out: Path, agent: str, game: str, players: int) -> list[str]:
    found = kept(out, f"{game} {players} {agent}", lambda: exploited(agent, game, players))
    exact = "" if found["exact"] is None else antes(found["exact"])
    return [
        f"`{game}`",
        str(players),
        f"`{agent}`",
        exact,
        bound_cell(found),
        f"{found['games']:,}",
    ]


def solved(game: str, players: int) -> dict[str, float]:
    start = time.process_time()
    stages, _ = solve(model := Model(settle_options(game, {"num_players": players})))
    seconds = time.process_time() - start
    return {"seconds": seconds, "sequences": len(model.tree.owners), "stages": len(stages.pots)}


def solving_row(out: Path, game: str, players: int) -> list[str]:
    found = kept(out, f"solving {game} {players}", lambda: solved(game, players))
    counts = (f"{found[name]:,}" for name in ("sequences", "stages"))
    return [f"`{game}`", str(players), *counts, f"{found['seconds']:.1f}"]


def aivat_row(out: Path, game: str, agent: str, opponent: str) -> list[str]:
    match = functools.partial(evaluate, agent, game, MATCH_GAMES, opponents=opponent, aivat=True)
    found = kept(out, f"aivat {game} {agent} {opponent}", lambda: match().summary())
    names = "mean_return", "aivat_return"
    plain, narrow = (found[f"{name}_interval"][1] - found[name] for name in names)
    means = (with_interval(found, name, "+.2f") for name in names)
    return [f"`{game}`", f"`{agent}`", f"`{opponent}`", *means, f"{(plain / narrow) ** 2:.0f}×"]


@click.command(help=__doc__)
@click.argument("table", type=click.Choice(["exploitability", "solving", "aivat"]))
@click.option("--agent", "agents", multiple=True, help="Only the rows of these agents.")
@click.option("--out", type=Path, default="runs/right-play", show_default=True)
def main(table: str, agents: tuple[str, ...], out: Path) -> None:
    wanted = agents or EVERY_AGENT
    if table == "exploitability":
        columns = ["exact, in the model", "lower bound, with real cards", "its games"]
        rows = (
            exploitability_row(out, agent, *game)
            for game, named in EXPLOITED.items()
            for agent in named
            if agent in wanted
        )
        print_table(["game", "players", "agent", *columns], rows)
    elif table == "solving":
        solved(BOOK, 2)  # Compiles, and makes the buckets.
        rows = (solving_row(out, *game) for game in sorted(EXPLOITED))
        print_table(["game", "players", "sequences", "stages", "seconds"], rows)
    else:
        columns = ["mean return", "by AIVAT", "fewer games"]
        rows = (aivat_row(out, *match) for match in MATCHES if match[1] in wanted)
        print_table(["game", "agent", "against", *columns], rows)


if __name__ == "__main__":
    main()
