"""The bluffing lab's time and memory. It needs Linux, for the peak memory."""

import resource
import tempfile
import time
from pathlib import Path
from typing import Any

from card_agents.bluffing import measure_bluffs
from card_agents.files.tables import markdown_table
from shared.manual import Bench, benchmark, with_hardware

# Each report's game, opponent and hands, and whether it measures exploitability.
REPORTS = [
    ("FiftyTwoBluff-v0", "heuristic", 10**6, True),
    ("FiftyTwoBluff-v0", "heuristic", 10**6, False),
    ("FiftyTwoSession-v0", "adaptive", 100_000, False),
]


def memory(bench: Bench) -> str:
    rows = []
    for hands in bench.size((20_000, 200_000, 1_300_000), tiny=(100,)):
        with tempfile.TemporaryDirectory() as log:
            measure_bluffs("bluffer", opponents="heuristic", hands=hands, response_hands=0, log=log)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        rows.append([f"{hands:,}", f"{peak:,} MiB"])
    return with_hardware(markdown_table(["hands in the log", "peak memory"], rows))


def reports(bench: Bench) -> str:
    rows = []
    for game, opponent, hands, exploits in bench.size(REPORTS, tiny=REPORTS[1:2]):
        about: Any = {"opponents": opponent, "hands": bench.size(hands, tiny=100)}
        start = time.monotonic()
        report = measure_bluffs("bluffer", game, response_hands=None if exploits else 0, **about)
        with tempfile.TemporaryDirectory() as folder:
            report.write(Path(folder) / bench.size("report.html", tiny="report.json"))
        seconds = time.monotonic() - start
        cells = f"{about['hands']:,}", "yes" if exploits else "no", f"{seconds:.0f}"
        rows.append([f"`{game}`", f"`{opponent}`", *cells])
    heading = "game", "against", "hands", "with exploitability", "seconds"
    return with_hardware(markdown_table(heading, rows))


# The peak is that of the whole process, so memory is measured first.
BLOCKS = {"memory": memory, "reports": reports}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
