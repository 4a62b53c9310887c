"""`card-envs suite`."""

from collections.abc import Sequence
from pathlib import Path

import click

from card_agents.cli.common import json_flag, print_json, print_tables
from card_agents.cli.places import place_flags, read_place
from card_agents.suite.references import REFERENCES
from card_agents.suite.running import Request, Work, gather
from card_agents.suite.tasks import LONG_STEPS, STEPS, find_tasks
from card_agents.sweeps.storage import claimed
from card_envs.errors import InputError

_MOST_SEEDS = 100


@click.command("suite")
@click.option(
    "--algorithm",
    "algorithms",
    multiple=True,
    metavar="NAME",
    help=f"module:function, for your train(task, seed), or one of {', '.join(REFERENCES)}.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="A new folder, or one to go on with.",
)
@click.option(
    "--task", "tasks", multiple=True, metavar="ID", help="A task, play or memory.  [default: all]"
)
@click.option("--seeds", type=click.IntRange(1, _MOST_SEEDS), default=3, show_default=True)
@click.option(
    "--steps",
    type=click.IntRange(1, 10**12),
    help=f"Each run's budget.  [default: {STEPS:,}]",
)
@click.option("--long", is_flag=True, help="The long budget, ten times as large.")
@click.option("--retrain", is_flag=True, help="Train the named references, though they are stored.")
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
    address: str | None,
    cpus: int | None,
    serial: bool,
    as_json: bool,
) -> None:
    """Benchmark learning algorithms on fixed tasks, beside our reference results."""
    from card_agents.suite import report, summary, tables

    place = read_place(serial, address, cpus)
    if long and steps is not None:
        raise InputError("give --long or --steps, not both")
    steps = steps or (LONG_STEPS if long else STEPS)
    if retrain and not set(algorithms) & set(REFERENCES):
        raise InputError("--retrain is for a reference: name one, as in --algorithm ppo")
    if steps != STEPS and not algorithms:
        raise InputError(f"results are stored for {STEPS:,} steps only, so name an --algorithm")
    request = Request(list(dict.fromkeys(algorithms)), find_tasks(tasks), seeds, steps, retrain)
    work = Work.of(request)
    with claimed(out):
        runs, failures = gather(work, out, place)
        whole = summary.figures(request, runs, failures)
        report.write(out, whole)
    click.echo(f"The results are in {out}", err=True)
    if as_json:
        print_json(whole)
    else:
        print_tables([table.rows for table in tables.tables(whole)])
        click.echo("\n".join(["", *tables.notes(whole)]))
    if failures:
        raise InputError(
            f"{len(failures)} of the runs failed. Their tracebacks are above and in results.json, "
            "and the same command tries just those again"
        )
