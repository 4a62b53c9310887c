"""Runs a benchmark script, and writes its figures into the manual.

A *block* is the text between two markers on a page. The first names the script and the block:

    <!-- benchmarks/ladder.py: golf -->
    ...
    <!-- end -->

A script has one function for each of its blocks, which measures and returns that text.
"""

import dataclasses
import functools
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click
import cpuinfo

from card_agents.evaluation.result import versions
from card_agents.files.writing import write_text

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^<!-- benchmarks/(?P<script>\S+): (?P<name>\S+) -->\n(?P<text>(?:(?!<!--).*\n)*)<!-- end -->",
    re.MULTILINE,
)
TINY = click.Option(
    ["--tiny"], is_flag=True, help="Only try the script, at a tiny size. It publishes nothing."
)
_OUT = click.Option(
    ["--out"],
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep results in this folder, and reuse those that it holds. With --tiny, "
    "copies of the pages are written to OUT/tiny.",
)
_VECTOR_UNITS = {"avx512f": " with AVX-512", "avx2": " with AVX2"}
Size = TypeVar("Size")


@dataclasses.dataclass(frozen=True)
class Bench:
    """One run of a script."""

    tiny: bool
    folder: Path  # For the results so far.
    given: Mapping[str, Any]  # The values of the script's own flags.

    def size(self, full: Size, *, tiny: Size) -> Size:
        return tiny if self.tiny else full

    def kept(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """The result of `work(*arguments)` as JSON holds it. It is worked out only once."""
        name = "-".join(re.findall(r"[\w.]+", f"{work.__name__} {arguments}"))
        if not (path := self.folder / f"{name}.json").exists():
            write_text(path, json.dumps(work(*arguments)))
        return json.loads(path.read_text(encoding="utf-8"))

    def destination(self, published: Path) -> Path:
        """Where to write a file of the repository. A tiny run gets a copy of it."""
        if not self.tiny:
            return published
        if not (copy := self.folder / published.relative_to(ROOT)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(published, copy)
        return copy

    def picture(self, name: str) -> Path:
        return self.destination(ROOT / "docs" / "pictures" / name)


Measure = Callable[[Bench], str]


@functools.cache
def _hardware() -> str:
    cpu, version = cpuinfo.get_cpu_info(), versions()
    units = next((text for flag, text in _VECTOR_UNITS.items() if flag in cpu.get("flags", ())), "")
    python, numba = (".".join(version[name].split(".")[:2]) for name in ("python", "numba"))
    return f"{cpu['brand_raw']}{units}, Python {python}, Numba {numba}"


def with_hardware(table: str) -> str:
    """For a table that holds a time or a speed."""
    return f"{table}\n\nMeasured on: {_hardware()}."


def _block_in(page: Path, script: str, name: str) -> list[re.Match[str]]:
    found = BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [block for block in found if (block["script"], block["name"]) == (script, name)]


def page_of(script: str, name: str) -> Path:
    pages = [page for page in ROOT.glob("docs/**/*.md") for _ in _block_in(page, script, name)]
    if len(pages) != 1:
        marker = f"<!-- benchmarks/{script}: {name} -->"
        raise click.ClickException(
            f"the manual needs one block from {marker} to <!-- end -->, but has {len(pages)}"
        )
    return pages[0]


def _write(page: Path, script: str, name: str, text: str) -> None:
    (block,) = _block_in(page, script, name)
    before, after = block.string[: block.start("text")], block.string[block.end("text") :]
    write_text(page, f"{before}{text}\n{after}")


def benchmark(
    file: str, about: str | None, blocks: Mapping[str, Measure], *flags: click.Option
) -> click.Command:
    """The command of a script. No flag but --tiny may change the size of what it measures."""
    script = Path(file).name

    def run(names: Sequence[str], tiny: bool, out: Path | None, **given: Any) -> None:
        # A missing marker is reported now, and not after an hour of measuring.
        pages = {name: page_of(script, name) for name in blocks if name in names or not names}
        with tempfile.TemporaryDirectory() as scratch:
            folder = out or Path(scratch)
            bench = Bench(tiny, folder / "tiny" if tiny else folder, given)
            for name, page in pages.items():
                text = blocks[name](bench)
                click.echo(f"{text}\n")
                _write(bench.destination(page), script, name, text)

    names = click.Argument(["names"], nargs=-1, type=click.Choice([*blocks]))
    return click.Command(script, callback=run, params=[names, TINY, _OUT, *flags], help=about)
