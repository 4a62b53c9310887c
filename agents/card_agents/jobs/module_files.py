"""Where a module's file lies, whose it is, and its digest."""

import functools
import hashlib
import os
import sys
import sysconfig
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from card_agents.runs.run import CONFIG_FILE, checkpoints_of

OURS = ("card_agents", "card_envs", "card_configs")
_INSTALLED = {"site-packages", "dist-packages"}


def absolute(path: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(path)))


def loaded_file(module: str) -> Path | None:
    # Not by getattr, on which a lazy module would load.
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return _path_if_absolute(file) if isinstance(file, str) else None


@functools.cache  # Every job looks through thousands of loaded modules.
def _path_if_absolute(file: str) -> Path | None:
    return Path(file) if os.path.isabs(file) else None


def find_module(module: str) -> Path | None:
    """The file that an import would run, found without running any package on the way."""
    if file := loaded_file(module):
        return file
    top, *inner = module.split(".")
    try:
        spec = find_spec(top)
    except ValueError:  # A module that a program has made in memory.
        return None
    for part in inner:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and spec.origin else None


@functools.cache
def owner_of(path: Path) -> str | None:
    """The library that a file belongs to, if any."""
    for number, part in enumerate(path.parts[:-1]):
        if part in _INSTALLED:
            return path.parts[number + 1].partition(".")[0]
    return next((name for name, home in _homes().items() if path.is_relative_to(home)), None)


@functools.cache
def _homes() -> dict[str, Path]:
    """Of the libraries that may lie outside the folder of installed packages."""
    ours = {name: file.parent for name in OURS if (file := find_module(name))}
    return ours | {"the standard library": Path(sysconfig.get_path("stdlib"))}


def modules_in(folder: Path) -> dict[str, bytes]:
    """The source of each loaded module of the user's that an import finds in this folder."""
    found = {}
    for name in list(sys.modules):
        path = loaded_file(name) or Path()
        if path.suffix == ".py" and path.is_relative_to(folder) and owner_of(path) is None:
            within = path.relative_to(folder)
            if within.parts[0].removesuffix(".py") == name.partition(".")[0]:
                found[within.as_posix()] = path.read_bytes()
    return found


def digest(path: Path) -> str:
    """Empty for a missing file. A run's config stands for its latest checkpoint too."""
    files = [path, *(checkpoints_of(path.parent)[-1:] if path.name == CONFIG_FILE else ())]
    try:
        return "".join(_hash(file, file.stat().st_ctime_ns, file.stat().st_size) for file in files)
    except OSError:
        return ""


@functools.lru_cache(maxsize=4096)
def _hash(path: Path, changed_at: int, size: int) -> str:
    """The last two arguments tell the cache when a file must be read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
