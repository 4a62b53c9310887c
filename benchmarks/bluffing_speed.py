"""The bluffing lab's time and memory. It needs Linux, for the peak memory.

python benchmarks/bluffing_speed.py
"""

import resource
import tempfile
import time
from pathlib import Path

from card_agents.bluffing import measure_bluffs, read_log

MILLION = {"opponents": "heuristic", "hands": 10**6}
REPORTS = [
    ("a million hands", None, MILLION),
    ("a million hands, without exploitability", None, MILLION | {"response_hands": 0}),
    ("sessions, likewise", "FiftyTwoSession-v0", {"opponents": "adaptive", "response_hands": 0}),
]


def logs(folder: Path) -> None:
    for hands in (20_000, 200_000, 1_300_000):
        log = folder / str(hands)
        measure_bluffs("bluffer", opponents="heuristic", hands=hands, response_hands=0, log=log)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        decisions = sum(len(part) for part in read_log(log).parts(["step"]))
        print(f"a log of {hands:,} hands, {decisions:,} decisions: at most {peak} MiB so far")


def report(folder: Path) -> None:
    for label, game, arguments in REPORTS:
        start, work = time.monotonic(), time.process_time()
        measure_bluffs("bluffer", game, **arguments).write(folder / "report.html")
        seconds, work = time.monotonic() - start, time.process_time() - work
        print(f"a report on {label}: {seconds:.0f} s, and {work:.0f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        logs(Path(scratch))
        report(Path(scratch))
