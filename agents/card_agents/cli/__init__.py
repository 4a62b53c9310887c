"""The `card-envs` command."""

import pkgutil
import sys
from collections.abc import Sequence

import click

import card_envs
from card_envs.errors import MissingExtraError

# Each is imported only when it is run, so that one command never waits for another's extras.
_COMMANDS = {
    "list": "card_agents.cli.list:command",
    "train": "card_agents.cli.train:command",
    "eval": "card_agents.cli.eval:command",
    "bench": "card_agents.cli.bench:command",
    "solve": "card_agents.cli.solve:command",
    "bluff": "card_agents.cli.bluff:command",
    "play": "card_agents.cli.play:command",
    "replay": "card_agents.cli.replay:command",
    "sweep": "card_agents.cli.sweep:command",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(_COMMANDS[cmd_name])
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(card_envs.__version__, prog_name="card-envs")
def group() -> None:
    """Card games for reinforcement learning."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake gets one line and exit status 2."""
    try:
        return group.main(arguments, "card-envs", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.Abort:
        return 130
    except click.ClickException as error:
        message = error.format_message()
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except (ValueError, TypeError, MissingExtraError) as error:
        message = str(error)
    print(f"card-envs: {' '.join(message.split())}", file=sys.stderr)
    return 2
