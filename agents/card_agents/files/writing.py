"""Writing files so that a crash or a second process loses nothing."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from card_envs.errors import InputError


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """An error in writing names this file, where the system names none, or only a draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def require_empty(folder: Path, purpose: str) -> None:
    """A new run or log goes into a folder that is missing, or holds only hidden files."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: {purpose} needs a folder of its own")
    if folder.exists() and any(path.name[0] != "." for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty: {purpose} needs a folder of its own")


def require_writable(folder: Path) -> None:
    """Try the folder, or else the nearest one above it that exists. This leaves nothing behind."""
    with naming(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=existing).close()


def new_numbered_folder(parent: Path, prefix: str = "") -> Path:
    """Make the folder named by the prefix and the lowest number from 1 that is still free."""
    parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        with suppress(FileExistsError):
            (folder := parent / f"{prefix}{number}").mkdir()
            return folder
        number += 1


def check_output(path: Path, what: str, *endings: str) -> None:
    """Refuse a file that could not be written, before the work that is to fill it."""
    if path.suffix.lower() not in endings:
        raise InputError(f"{what} needs a file that ends in {' or '.join(endings)}, not {path}")
    if path.is_dir():
        raise InputError(f"{what} needs a file, and {path} is a folder")
    require_writable(path.parent)


def in_use(path: Path) -> InputError:
    return InputError(f"another process is writing to {path}: wait for it, or write elsewhere")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep it for this block. A second holder is refused at once.

    The lock is the hidden file `.lock`. The system frees it when its holder ends, even by a kill.
    """
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise in_use(folder) from None
    with held:
        yield


@contextmanager
def claimed(folder: Path, purpose: str) -> Iterator[None]:
    """Keep a new or empty folder for this block, so that a second writer is refused at once."""
    require_empty(folder, purpose)  # Before the lock too, which is a file in the folder.
    with locked(folder):
        require_empty(folder, purpose)
        require_writable(folder)
        yield
    # What was written keeps others out from here on, and a log is to hold nothing but its parts.
    (folder / ".lock").unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` in one step once the block has succeeded."""
    draft = path.with_name(f".{path.stem[:64]}.{secrets.token_hex(4)}{path.suffix}")
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, contents: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(contents)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())
