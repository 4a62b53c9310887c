"""The folders that the lab writes to. Whatever cannot be written fails before play."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from card_agents.storage import locked, naming
from card_envs.errors import InputError


def require_writable(folder: Path) -> None:
    """Try the folder, or else the nearest one above it that exists. This leaves nothing behind."""
    with naming(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=existing).close()


@contextmanager
def new_folder(folder: Path, purpose: str) -> Iterator[None]:
    """Keep a new or empty folder for this block, so that a second writer is refused at once."""
    _require_new(folder, purpose)  # Before the lock too, which is a file in the folder.
    with locked(folder):
        _require_new(folder, purpose)
        require_writable(folder)
        yield
    # What was written keeps others out from here on, and a log is to hold nothing but its parts.
    (folder / ".lock").unlink(missing_ok=True)


def _require_new(folder: Path, purpose: str) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: {purpose} needs a folder of its own")
    if folder.exists() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is not empty: {purpose} needs a folder of its own")
