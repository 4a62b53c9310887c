"""`card-envs suite`."""

from collections.abc import Sequence
from pathlib import Path

import click

from card_agents.cli.common import json_flag, print_json, print_tables
from card_agents.cli.places import out_flag, place_flags
from card_agents.jobs.running import Place
from card_agents.suite.references import REFERENCES
from card_agents.suite.tasks import LONG_STEPS, STEPS, Request, find_tasks
from card_envs.errors import InputError

_MOST_SEEDS = 100


@click.command("suite")
@click.option(
    "--algorithm",
    "algorithms",
    multiple=True,
    metavar="NAME",
    help=f"Your training function, as module:function, or one of {', '.join(REFERENCES)}.",
)
@out_flag
@click.option(
    "--task", "tasks", multiple=True, metavar="ID", help="A task, or a track.  [default: all]"
)
@click.option(
    "--seeds",
    type=click.IntRange(1, _MOST_SEEDS),
    default=3,
    help="Runs of each task.  [default: 3]",
)
@click.option(
    "--steps", type=click.IntRange(1, 10**12), help=f"A run's budget.  [default: {STEPS:,}]"
)
@click.option("--long", is_flag=True, help="Use the long budget, which is ten times as large.")
@click.option("--retrain", is_flag=True, help="Train the named reference algorithms again.")
@place_flags
@json_flag
def command(
    algorithms: Sequence[str],
    out: Path,
    tasks: Sequence[str],
    seeds: int,
    steps: int | None,
    long: bool,
    retrain: bool,
    place: Place,
    as_json: bool,
) -> None:
    """Compare learning algorithms with our reference algorithms, on fixed tasks."""
    from card_agents.suite import running, tables

    if long and steps is not None:
        raise InputError("give --long or --steps, not both")
    steps = steps or (LONG_STEPS if long else STEPS)
    if retrain and not set(algorithms) & set(REFERENCES):
        raise InputError("--retrain is for a reference algorithm: name one, as in --algorithm ppo")
    if steps != STEPS and not algorithms:
        raise InputError(f"results are stored for {STEPS:,} steps only, so name an --algorithm")
    request = Request(list(dict.fromkeys(algorithms)), find_tasks(tasks), seeds, steps, retrain)
    whole = running.run_suite(request, out, place)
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
