"""The stored formats and their versions; reading what people typed; writing that loses nothing."""

import csv
import os
import re
import secrets
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import webencodings
from filelock import FileLock, Timeout

from card_envs.errors import InputError
from card_envs.options import Whole, meant

_TYPOGRAPHY = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # Copied along from a page or a chat.
_STRAIGHT_QUOTES = str.maketrans("“”„‘’−", '"""\'\'-')
_VERSION = Whole(1, 10**9)


class Format(NamedTuple):
    """A kind of file. Any change but a new key raises `version`, and older files still open."""

    name: str
    version: int
    key: str = "format_version"

    @property
    def label(self) -> dict[str, Any]:
        """What a file of this format says of itself."""
        return {self.key: self.version}

    def check(self, version: Any, path: Path | None = None) -> None:
        """Refuse a file that a later release wrote."""
        version = _VERSION.check(self.key, meant(_VERSION, version))
        if version > self.version:
            which = f"the {self.name} {path}" if path else f"this {self.name}"
            raise InputError(
                f"{which} has {self.key} {version}, and this card-envs reads up to "
                f"{self.version}: upgrade card-envs"
            )


CONFIG = Format("config", 1)
CHECKPOINT = Format("checkpoint", 1)
CURVE = Format("learning curve", 1)
RESULT = Format("result", 1)
SWEEP = Format("sweep's file", 1)
SUITE = Format("suite's result", 1)
DATA_SET = Format("data set", 1)
# In version 1 any short draw was aggressive. Up to 2, `exact` was also said of an agent's stand-in.
BLUFF_LOG = Format("log", 3)
BLUFF_REPORT = Format("report", 3)
# These two were released under another key.
GAME_RECORD = Format("saved game", 1, key="version")
VERDICTS = Format("list of verdicts", 1, key="version")


def decode(data: bytes, source: object, may_be_cut: bool = False) -> str:
    """The one place where bytes become text: UTF-8, or UTF-16 with a byte-order mark.

    With `may_be_cut`, half a letter at the very end is left out.
    """
    is_whole = not may_be_cut or len(data) < 3  # The decoder would wait for a whole mark.
    try:
        text: str = webencodings.IncrementalDecoder("utf-8", "strict").decode(data, is_whole)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source} is not valid {error.encoding.upper()} in line {line}: save it as UTF-8"
        ) from None
    if "\0" in text:
        raise InputError(f"{source} is not text, or has an unknown encoding: save it as UTF-8")
    return text


def read_text(path: Path) -> str:
    """A file that a program wrote."""
    return decode(path.read_bytes(), path)


def read_typed(path: Path, most_bytes: int = 1 << 20, may_be_cut: bool = False) -> str:
    """A text file as any editor saves it, with plain spaces and line ends."""
    with path.open("rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes")
    text = decode(data, path, may_be_cut)
    return _FENCE.sub("", text.translate(_TYPOGRAPHY).replace("\r\n", "\n").replace("\r", "\n"))


def read_toml(path: Path) -> dict[str, Any]:
    text = read_typed(path).translate(_STRAIGHT_QUOTES)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a config") from None
    except ValueError as error:  # Also for a number of thousands of digits.
        raise InputError(f"{path} is not valid TOML: {error}") from None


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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def as_cell(value: Any) -> Any:
    """A value for a CSV file. Text that a spreadsheet would run gets an apostrophe first."""
    runs = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if runs else value


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_cell, columns))
        writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)
