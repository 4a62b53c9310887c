"""Our FreeCell solver beside Freecell Solver's `fc-solve`, on the same Microsoft deals."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click

from card_agents.files.tables import markdown_table
from card_agents.solvers.deals import solve_each
from card_envs import make_batch
from shared.manual import Bench, benchmark, with_hardware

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
                command = ["fc-solve", *flags, "-m", "-mi", str(nodes), str(board)]
                start = time.monotonic()
                output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                seconds += sign * (time.monotonic() - start)
            solved += "This game is solveable" in output
    return solved, seconds


def ours(deals: range) -> tuple[int, float]:
    start = time.monotonic()
    solutions = solve_each("freecell", deals, nodes=MOST_NODES, group_moves="supermove")
    return sum(each.verdict == "won" for each in solutions), time.monotonic() - start


def solvers(bench: Bench) -> str:
    if not shutil.which("fc-solve"):
        raise click.ClickException("fc-solve is missing; Debian has it in freecell-solver-bin")
    deals = range(1, bench.size(500, tiny=2) + 1)
    ours(range(1, 2))  # Compiles.
    found = {"ours": ours(deals)} | {name: theirs(deals, flags) for name, flags in PRESETS.items()}
    rows = []
    for name, (solved, seconds) in found.items():
        times = f"{1000 * seconds / len(deals):.1f}", f"{seconds / found['ours'][1]:.1f}×"
        rows.append([name, f"{solved} of {len(deals)}", *times])
    return with_hardware(markdown_table(["solver", "solved", "ms per deal", "against ours"], rows))


BLOCKS = {"solvers": solvers}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
