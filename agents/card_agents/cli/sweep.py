"""`card-envs sweep`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from card_agents.cli.common import (
    json_flag,
    loop_guard_flag,
    options_flag,
    options_for,
    print_json,
    print_tables,
    read_game,
    read_options,
    runs_by_config,
)
from card_agents.cli.places import place_flags, read_place
from card_agents.evaluation import report
from card_agents.evaluation.protocol import TUNING_DEALS, plan
from card_agents.evaluation.result import Result
from card_agents.files.tables import TextTable
from card_agents.learning import load_config
from card_agents.networks.design import METHODS
from card_agents.sweeps.grid import MOST_RUNS, expand, read_grid
from card_agents.sweeps.jobs import EvaluationJob
from card_agents.sweeps.running import Place, complete
from card_agents.sweeps.storage import claimed
from card_agents.sweeps.user_code import UserCode
from card_envs.errors import InputError

SweepReport = tuple[dict[str, Any], list[TextTable]]
_SEEDS, _GAMES = 3, 10_000


@click.command("sweep")
@click.argument("source", metavar="GAME|FILE.toml")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="A new folder, or that of a sweep to go on with.",
)
@click.option("--method", type=click.Choice(METHODS.words), help="[default: the config's]")
@click.option("--steps", type=int, help="Train each run for this many steps.")
@click.option(
    "--seeds",
    type=click.IntRange(1, MOST_RUNS),
    help=f"Runs of each setting, with seeds from --seed up.  [default: {_SEEDS}]",
)
@click.option(
    "--grid", multiple=True, metavar="KEY=A,B,C", help="Values to try for a config's key."
)
@click.option("--agent", "agents", multiple=True, help="Evaluate this agent, and train nothing.")
@click.option("--opponent", "opponents", multiple=True, help="As in eval.  [default: random]")
@click.option(
    "--games", type=int, help=f"Of each evaluation.  [default: {_GAMES}, or the config's]"
)
@click.option("--first-deal", type=int, help=f"[default: {TUNING_DEALS}, or 1 with --agent]")
@place_flags
@loop_guard_flag
@options_flag
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), help="[default: the config's, or 0 with --agent]"
)
@json_flag
def command(
    out: Path,
    method: str | None,
    steps: int | None,
    seeds: int | None,
    grid: Sequence[str],
    agents: Sequence[str],
    address: str | None,
    cpus: int | None,
    serial: bool,
    loop_guard: bool | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Train many seeds and settings, or evaluate at length, on Ray."""
    place = read_place(serial, address, cpus)
    if not agents and loop_guard is not None:
        raise InputError("the loop guard's switch is for a sweep with --agent")
    if not agents:
        figures, tables = _train(out, place, method, steps, seeds or _SEEDS, grid, **shared)
    elif method or steps is not None or seeds or grid:
        raise InputError(
            "--agent trains nothing, so it takes no --method, --steps, --seeds or --grid"
        )
    else:
        figures, tables = _evaluate(out, place, agents, loop_guard, **shared)
    click.echo(f"The results are in {out}", err=True)
    if as_json:
        print_json(figures)
    else:
        print_tables(tables)


def _train(
    out: Path,
    place: Place,
    method: str | None,
    steps: int | None,
    seeds: int,
    grid: Sequence[str],
    *,
    source: str,
    opponents: Sequence[str],
    games: int | None,
    first_deal: int | None,
    typed_options: Sequence[str],
    seed: int | None,
) -> SweepReport:
    from card_agents.sweeps import summary

    config = load_config(source)
    given = {"method": method, "steps": steps, "eval_games": games}
    options = read_options(config.game, typed_options)
    config = config.replace(options=options, **{k: v for k, v in given.items() if v is not None})
    first_deal = TUNING_DEALS if first_deal is None else first_deal
    values = read_grid(config, grid)
    seed = config.seed if seed is None else seed
    settings = expand(config, values, range(seed, seed + seeds), opponents, first_deal)
    jobs = [job for setting in settings for job in setting.jobs]
    with claimed(out):
        figures = summary.figures(settings, complete("training runs", jobs, out, place))
        summary.write(out, settings, figures)
    return figures, [summary.table(figures)]


def _evaluate(
    out: Path,
    place: Place,
    agents: Sequence[str],
    loop_guard: bool | None,
    *,
    source: str,
    opponents: Sequence[str],
    games: int | None,
    first_deal: int | None,
    typed_options: Sequence[str],
    seed: int | None,
) -> SweepReport:
    game, options = read_game(source, typed_options)
    options = options_for([*agents, *opponents], game, options)
    about: dict[str, Any] = {"opponents": list(opponents) or None, "seed": seed or 0, **options}
    about["games"] = _GAMES if games is None else games
    about["first_deal"] = 1 if first_deal is None else first_deal
    about["loop_guard"] = loop_guard
    plans = []
    for agent in agents:
        with UserCode.of([agent, *opponents], game).watched():  # Loading it may read its model.
            plans.append(plan(agent, game.name, **about))
    with claimed(out):
        by_agent = [
            EvaluationJob.for_folder(out, f"parts/agent-{number}", whole)
            for number, whole in enumerate(plans, 1)
        ]
        parts = complete("evaluations", [job for jobs in by_agent for job in jobs], out, place)
        results = [Result.join([parts[job.name] for job in jobs]) for jobs in by_agent]
        figures = report.figures(results, seeds_by_config=runs_by_config(agents, game))
        for name in ("results.csv", "results.json"):
            report.write(out / name, figures, results)
    return figures, report.tables(figures)
