"""Lines to and from a terminal of any encoding."""

import contextlib
import io
import os
import sys

import click

from card_envs.render.text import printable

_LONGEST_LINE = 1000


def say(text: str = "") -> None:
    click.echo(printable(text), color=False if os.environ.get("NO_COLOR") else None)


def read_line() -> str | None:
    """The next line, or None at the end of the input."""
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors == "strict":
        with contextlib.suppress(io.UnsupportedOperation):  # It has already been read from.
            sys.stdin.reconfigure(errors="surrogateescape")
    try:
        line = input("> ")
    except EOFError:
        say()
        return None
    typed = " ".join(_as_utf8(line)[:_LONGEST_LINE].replace("\ufeff", "").split())
    if not sys.stdin.isatty():  # No terminal has echoed it.
        say("".join(filter(str.isprintable, typed)))
    return typed


def _as_utf8(line: str) -> str:
    """Piped moves are often UTF-8 whatever the locale says, and other text seldom passes for it."""
    try:
        return line.encode(sys.stdin.encoding or "utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        return line
