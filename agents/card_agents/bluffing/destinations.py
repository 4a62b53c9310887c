"""The folders that the lab writes to. Whatever cannot be written fails before play."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from card_agents.files.writing import locked, naming, require_empty


def require_writable(folder: Path) -> None:
    """Try the folder, or else the nearest one above it that exists. This leaves nothing behind."""
    with naming(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=existing).close()


@contextmanager
def new_folder(folder: Path, purpose: str) -> Iterator[None]:
    """Keep a new or empty folder for this block, so that a second writer is refused at once."""
    require_empty(folder, purpose)  # Before the lock too, which is a file in the folder.
    with locked(folder):
        require_empty(folder, purpose)
        require_writable(folder)
        yield
    # What was written keeps others out from here on, and a log is to hold nothing but its parts.
    (folder / ".lock").unlink(missing_ok=True)
