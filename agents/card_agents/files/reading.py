"""Reading text files as people save and type them."""

import re
import tomllib
from pathlib import Path
from typing import Any

import webencodings

from card_envs.errors import InputError

_TYPOGRAPHY = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # Copied along from a page or a chat.
_STRAIGHT_QUOTES = str.maketrans("“”„‘’−", '"""\'\'-')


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
