"""The ladder of every game, as the tables of docs/results.md.

python benchmarks/ladder.py              # every row; the searches take about an hour
python benchmarks/ladder.py golf --agent search

Each result is kept in --out, and is not played again.
"""

import json
import time
from pathlib import Path
from typing import Any

import click

from card_agents.evaluation import report
from card_agents.evaluation.protocol import TUNING_DEALS, evaluate
from card_agents.files.writing import replacing
from card_agents.stats.figures import with_interval
from card_envs.games import find_preset

AGENTS = ("random", "heuristic", "learned", "search", "oracle")
# Each row's game, and how many games its search plays.
ROWS = {
    "klondike": ("KlondikeNoRepeat-v0", 2000),
    "klondike-one-pass": ("KlondikeDrawOneOnePassNoRepeat-v0", 1000),
    "klondike-unlimited": ("KlondikeUnlimitedNoRepeat-v0", 1000),
    "klondike-open": ("KlondikeOpenNoRepeat-v0", 1000),
    "freecell": ("FreeCellSupermoveNoRepeat-v0", 10_000),
    "golf": ("Golf-v0", 10_000),
    "la_belle_lucie": ("LaBelleLucie-v0", 40_000),
    "go_fish": ("GoFish-v0", 4000),
    "fan_tan": ("FanTan-v0", 4000),
    "fifty_two": ("FiftyTwoBluff-v0", 4000),
}
QUICK_GAMES, ORACLE_GAMES = 100_000, 2000
VEGAS_ROWS, DOLLARS_A_CARD = ("klondike", "klondike-one-pass"), 5


def measured(
    out: Path, row: str, agent: str, opponent: str | None, games: int = 0
) -> dict[str, Any]:
    path = out / f"{row}-{agent}-{opponent or 'alone'}.json"
    if not path.exists():
        game, searched = ROWS[row]
        quick = QUICK_GAMES // 10 if row == "freecell" else QUICK_GAMES
        games = games or {"search": searched, "oracle": ORACLE_GAMES}.get(agent, quick)
        evaluate(agent, game, 8, opponents=opponent, first_deal=TUNING_DEALS)  # Compiles.
        start = time.process_time()
        result = evaluate(agent, game, games, opponents=opponent, progress=True)
        seconds = {"seconds_a_game": (time.process_time() - start) / games}
        with replacing(path) as draft:
            draft.write_text(json.dumps(report.summary(result) | seconds), encoding="utf-8")
    figures: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return figures


def cells(figures: dict[str, Any]) -> list[str]:
    won = with_interval(figures, "win_rate", ".2%").replace("% to", " to")
    shown = [f"`{figures['agent']}`", f"{figures['games']:,}", won]
    if figures["opponents"]:
        returns = with_interval(figures, "mean_return", "+.3f")
        shown += [f"`{figures['opponents'][0]}`", returns]
    else:
        winnable = figures["winnable_won"]
        shown += ["" if winnable is None else f"{winnable:.1%}", f"{figures['mean_return']:.3f}"]
    steps = f"{figures['mean_steps']:.0f}", f"{figures['truncated_share']:.1%}"
    return [*shown, *steps, f"{1000 * figures['seconds_a_game']:,.{_digits(figures)}f}"]


def _digits(figures: dict[str, Any]) -> int:
    return 2 if figures["seconds_a_game"] < 0.01 else 0


def vegas_cell(figures: dict[str, Any]) -> str:
    """The mean return is the share of the 52 cards that came home."""
    shares = figures["mean_return"], *figures["mean_return_interval"]
    mean, low, high = (52 * DOLLARS_A_CARD * share for share in shares)
    return f"${mean:.2f} ({low:.2f} to {high:.2f})"


def print_vegas(out: Path, rows: list[str], agents: tuple[str, ...]) -> None:
    games = " | ".join(f"`{ROWS[row][0]}`" for row in rows)
    click.echo(f"\n| back from $52 | {games} |\n" + "| --- " * (1 + len(rows)) + "|")
    for agent in agents:
        dollars = (vegas_cell(measured(out, row, agent, None)) for row in rows)
        click.echo(f"| `{agent}` | {' | '.join(dollars)} |")


@click.command(help=__doc__)
@click.argument("rows", nargs=-1, type=click.Choice([*ROWS]))
@click.option("--agent", "agents", multiple=True, type=click.Choice(AGENTS), default=AGENTS)
@click.option("--out", type=Path, default="runs/ladder", show_default=True)
def main(rows: tuple[str, ...], agents: tuple[str, ...], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for row in rows or ROWS:
        solitaire = find_preset(ROWS[row][0])[0].solitaire
        middle = "of winnable | mean return" if solitaire else "against | mean return"
        heading = f"| `{ROWS[row][0]}` | games | won | {middle} | steps | truncated | ms a game |"
        click.echo(f"\n{heading}\n" + "| --- " * 8 + "|")
        for agent in agents:
            if solitaire or agent != "oracle":
                rival = None if solitaire else "random" if agent == "heuristic" else "heuristic"
                click.echo(f"| {' | '.join(cells(measured(out, row, agent, rival)))} |")
    if vegas_rows := [row for row in rows or ROWS if row in VEGAS_ROWS]:
        print_vegas(out, vegas_rows, agents)


if __name__ == "__main__":
    main()
