"""The `card-envs` command."""

import gc
import importlib
import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import card_envs
from card_agents.cli.ctrl_c import INTERRUPTED, heard_while_compiling
from card_agents.files.user_errors import is_user_error, one_line

_AGENTS, _ENVIRONMENTS = Path(__file__).parents[1], Path(card_envs.__file__).parent
# Each has a module that is imported only when it is run, so that none waits for another's extras.
_COMMANDS = (
    *("list", "train", "eval", "exploit", "rank", "bench", "solve"),
    *("bluff", "collusion", "play", "replay", "grade", "sweep", "suite"),
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(card_envs.__version__, prog_name="card-envs")
def group() -> None:
    """Card games for reinforcement learning."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake gets one line and exit status 2, and a bug its traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            stream.reconfigure(errors="backslashreplace")  # A name may be in any script.
    try:
        with _short_warnings(), heard_while_compiling():
            return group.main(arguments, "card-envs", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.Abort as error:
        if isinstance(error.__cause__, EOFError):  # Click takes any such error for Ctrl-D.
            raise error.__cause__ from None
        if arguments is None:  # The process ends now, and collecting all it holds takes a second.
            gc.freeze()
        return INTERRUPTED
    except click.ClickException as error:
        message = " ".join(error.format_message().split())
    except Exception as error:
        if not is_user_error(error):
            raise
        message = one_line(error)
    print(f"card-envs: {message}", file=sys.stderr)
    return 2


@contextmanager
def _short_warnings() -> Iterator[None]:
    """Our own warnings speak of the user's input, so a line of our source would not help."""
    usual = warnings.formatwarning

    def short(message: Any, category: Any, filename: str, lineno: int, line: Any = None) -> str:
        if Path(filename).is_relative_to(_AGENTS) or Path(filename).is_relative_to(_ENVIRONMENTS):
            return f"card-envs: warning: {message}\n"
        return usual(message, category, filename, lineno, line)

    warnings.formatwarning = short
    try:
        yield
    finally:
        warnings.formatwarning = usual
