"""The series: a run's weights at points along its whole length, thinned out as the run grows.

The steps so far are cut into 16 to 32 equal spans, and the first update that ends in each span is
kept. A span's length is a power of two, so spans only ever merge, and what is kept depends on
nothing but the steps at which the updates ended.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from card_agents.runs.checkpoint import files_by_steps, path_for, write_checkpoint
from card_envs.compiled import Array

SERIES_FOLDER = "series"
MOST_KEPT = 32


def thinned(ends: Iterable[int], steps: int) -> list[int]:
    """Those of these ends of updates that a run of this many steps keeps, in order."""
    span = 2 ** (steps // MOST_KEPT).bit_length()
    first_in_span = {end // span: end for end in sorted(ends, reverse=True) if end <= steps}
    return sorted(first_in_span.values())


class SeriesWriter:
    """Holds new weights until the next checkpoint, by when most early ones are thinned out."""

    def __init__(self, run_folder: Path, steps: int) -> None:
        """Go on after `steps` steps, and delete what a killed process has written beyond them."""
        self._folder = run_folder / SERIES_FOLDER
        self._kept = thinned(files_by_steps(self._folder), steps)
        self._unwritten: dict[int, tuple[Mapping[str, Array], float]] = {}
        self.write()

    def add(self, weights: Mapping[str, Array], steps: int, seconds: float) -> None:
        self._kept = thinned([*self._kept, steps], steps)
        self._unwritten[steps] = weights, seconds
        self._unwritten = {end: own for end, own in self._unwritten.items() if end in self._kept}

    def write(self) -> None:
        """Call it before each checkpoint is written, so that a kill leaves no gap."""
        for steps, (weights, seconds) in self._unwritten.items():
            metadata = {"steps": steps, "seconds": seconds}
            write_checkpoint(path_for(self._folder, steps), weights, metadata)
        self._unwritten = {}
        for steps, path in files_by_steps(self._folder).items():
            if steps not in self._kept:
                path.unlink()
