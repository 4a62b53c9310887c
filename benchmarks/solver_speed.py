"""Our FreeCell solver beside Freecell Solver's `fc-solve`, on the same Microsoft deals.

python benchmarks/solver_speed.py --deals 500
"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click

from card_agents.solvers.deals import solve_each
from card_envs import make_batch

PRESETS = {"`fc-solve`": [], "`fc-solve -l lg`": ["-l", "lg"]}
MOST_NODES = 1_000_000


def boards(deals: range) -> list[str]:
    batch = make_batch("freecell", len(deals))
    batch.reset(deals=deals)
    positions = (batch.position(index) for index in range(len(deals)))
    return ["".join(" ".join(column) + "\n" for column in each["columns"]) for each in positions]


def theirs(deals: range, flags: list[str]) -> tuple[int, float]:
    """The deals solved, and the seconds, less those that a start of the program takes."""
    with tempfile.TemporaryDirectory() as folder:
        board, solved, seconds = Path(folder) / "board", 0, 0.0
        for text in boards(deals):
            board.write_text(text, encoding="ascii")
            for nodes, sign in ((1, -1), (MOST_NODES, 1)):
                command, start = (
                    ["fc-solve", *flags, "-m", "-mi", str(nodes), board],
                    time.monotonic(),
                )
                output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                seconds += sign * (time.monotonic() - start)
            solved += "This game is solveable" in output
    return solved, seconds


def ours(deals: range) -> tuple[int, float]:
    start = time.monotonic()
    solutions = solve_each("freecell", deals, nodes=MOST_NODES, group_moves="supermove")
    return sum(each.verdict == "won" for each in solutions), time.monotonic() - start


@click.command(help=__doc__)
@click.option("--deals", "count", default=500, show_default=True)
def main(count: int) -> None:
    if not shutil.which("fc-solve"):
        raise click.ClickException("fc-solve is missing; Debian has it in freecell-solver-bin")
    deals = range(1, count + 1)
    ours(range(1, 2))  # Compiles.
    found = {"ours": ours(deals)} | {name: theirs(deals, flags) for name, flags in PRESETS.items()}
    click.echo("| solver | solved | ms a deal | against ours |\n" + "| --- " * 4 + "|")
    for name, (solved, seconds) in found.items():
        ratio = seconds / found["ours"][1]
        click.echo(
            f"| {name} | {solved} of {count} | {1000 * seconds / count:.1f} | {ratio:.1f}× |"
        )


if __name__ == "__main__":
    main()
