"""Keeping a command's outputs from destroying a file."""

import itertools
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from card_agents.files.writing import naming
from card_envs.errors import InputError


def check_apart(outs: Iterable[Path], flag: str, other: Path | None) -> None:
    """Refuse an `--out` that is the file which another flag names, even under another path."""
    for out in outs:
        if other is not None and _same(out, other):
            raise InputError(f"--out and {flag} both name {out}: give each a file of its own")


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    # Many file systems take no notice of case.
    return os.path.realpath(one).casefold() == os.path.realpath(other).casefold()


def write_unused(wanted: Path, write: Callable[[Path], object]) -> Path:
    """Write to this path or, if that is taken, to the first free one of `name-2` and up."""
    for number in itertools.count(1):
        path = wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted
        try:
            with naming(path):
                path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    try:
        write(path)
    except BaseException:
        path.unlink()  # As on a full disk: no empty file is left.
        raise
    return path
