"""`card-envs suite`."""

from collections.abc import Sequence
from pathlib import Path

import click

from card_agents.cli.common import json_flag, print_json, print_tables
from card_agents.cli.places import out_flag, place_flags
from card_agents.jobs.running import Place
from card_agents.suite import tables
from card_agents.suite.methods import OURS, read_grid
from card_agents.suite.running import USUAL_SEEDS, Request, run_request
from card_agents.suite.specs import SPLITS, STEPS, TEST
from card_envs.errors import InputError

_LONG_STEPS = 10 * STEPS


@click.command("suite")
@click.option(
    "--algorithm",
    "algorithms",
    multiple=True,
    metavar="[NAME=]FUNCTION[,KEY=VALUE]",
    help=f"Your training function, as module:function, or one of {', '.join(OURS)}. "
    "It may have a name for the report, and settings of its own.",
)
@out_flag
@click.option(
    "--split",
    type=click.Choice(SPLITS),
    default=TEST,
    show_default=True,
    help="Whose deals score the runs. Use tune for all but the final runs.",
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=A,B",
    help="A keyword argument of the training function, or several values to try.",
)
@click.option(
    "--task", "names", multiple=True, metavar="NAME", help="A task, or a track.  [default: all]"
)
@click.option(
    "--tasks",
    "own_tasks",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file with tasks of your own.",
)
@click.option("--seeds", default=USUAL_SEEDS, show_default=True, help="Runs of each task.")
@click.option("--steps", type=int, help=f"A run's budget.  [default: {STEPS:,}]")
@click.option("--long", is_flag=True, help="Use the long budget, which is ten times as large.")
@click.option("--retrain", is_flag=True, help="Train the named reference algorithms again.")
@place_flags
@json_flag
def command(
    algorithms: Sequence[str],
    out: Path,
    split: str,
    settings: Sequence[str],
    names: Sequence[str],
    own_tasks: Path | None,
    seeds: int,
    steps: int | None,
    long: bool,
    retrain: bool,
    place: Place,
    as_json: bool,
) -> None:
    """Compare learning algorithms with our reference algorithms, on fixed tasks."""
    if long and steps is not None:
        raise InputError("give --long or --steps, not both")
    if steps is None:
        steps = _LONG_STEPS if long else STEPS
    named = algorithms, read_grid(settings), names, own_tasks
    whole = run_request(Request(*named, seeds, steps, split, retrain), out, place)
    click.echo(f"The results are in {out}", err=True)
    if as_json:
        print_json(whole)
    else:
        print_tables(*(table.rows for table in tables.tables(whole)))
        click.echo("\n".join(["", *tables.notes(whole)]))
    if failures := whole["failures"]:
        raise InputError(
            f"{len(failures)} of the runs failed. Their tracebacks are above and in results.json, "
            "and the same command tries just those again"
        )
