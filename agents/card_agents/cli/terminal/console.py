"""Lines to and from a terminal of any encoding."""

import io
import os
import re
import sys

import click

from card_agents.files.reading import decode
from card_envs.errors import InputError
from card_envs.render.text import printable

_LONGEST_LINE = 1000
_UNDECODED = re.compile("[\udc80-\udcff]")  # How Python may pass on bytes that it cannot read.


def say(text: str = "") -> None:
    click.echo(printable(text), color=False if os.environ.get("NO_COLOR") else None)


def read_line() -> str | None:
    """The next line, or None at the end of the input."""
    while True:
        try:
            typed = " ".join(_next_line()[:_LONGEST_LINE].split())
        except EOFError:
            say()
            return None
        except (InputError, UnicodeDecodeError) as error:
            say(f"Try again: {error}")
        else:
            if not sys.stdin.isatty():  # No terminal has echoed it.
                say("".join(filter(str.isprintable, typed)))
            return typed


def _next_line() -> str:
    """A terminal has an encoding of its own. Piped moves are read as a file is."""
    if sys.stdin.isatty() or not isinstance(sys.stdin, io.TextIOWrapper):
        if _UNDECODED.search(typed := input("> ")):
            raise InputError(f"this input is not valid {sys.stdin.encoding.upper()}")
        return typed
    click.echo("> ", nl=False)
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    return decode(line, "this input")
