"""`card-envs sweep`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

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
from card_agents.cli.places import out_flag, place_flags
from card_agents.cli.train import method_flag
from card_agents.evaluation import report
from card_agents.evaluation.protocol import TUNING_DEALS, plan
from card_agents.evaluation.result import Result
from card_agents.files.tables import TextTable
from card_agents.jobs.evaluation_job import EvaluationJob
from card_agents.jobs.running import Place, complete
from card_agents.jobs.storage import claimed, is_finished
from card_agents.jobs.user_code import UserCode
from card_agents.learning import load_config
from card_agents.learning.training import trainer_for
from card_agents.sweeps.grid import MOST_RUNS, expand, read_grid
from card_envs.errors import InputError

SweepReport = tuple[dict[str, Any], list[TextTable]]
_SEEDS, _GAMES = 3, 10_000


@click.command("sweep")
@click.argument("source", metavar="GAME|FILE.toml")
@out_flag
@method_flag
@click.option("--steps", type=int, help="Train each run for this many steps.")
@click.option(
    "--seeds",
    type=click.IntRange(1, MOST_RUNS),
    help=f"Train each setting with this many seeds.  [default: {_SEEDS}]",
)
@click.option("--grid", multiple=True, metavar="KEY=A,B,C", help="Try these values of a key.")
@click.option("--agent", "agents", multiple=True, help="Evaluate this agent, and train nothing.")
@click.option("--opponent", "opponents", multiple=True, help="Who plays in the other seats.")
@click.option(
    "--games", type=int, help=f"Games of each evaluation.  [default: the config's, or {_GAMES}]"
)
@click.option(
    "--first-deal", type=int, help=f"The first deal.  [default: {TUNING_DEALS}, or 1 with --agent]"
)
@place_flags
@loop_guard_flag
@options_flag
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    help="The first seed.  [default: the config's, or 0]",
)
@json_flag
def command(out: Path, place: Place, as_json: bool, **flags: Any) -> None:
    """Train many seeds and settings, or run a long evaluation, on many cores."""
    asked = _Flags(**flags)
    figures, tables = (_evaluate if asked.agents else _train)(asked, out, place)
    click.echo(f"The results are in {out}", err=True)
    if as_json:
        print_json(figures)
    else:
        print_tables(*tables)


class _Flags(NamedTuple):
    source: str
    method: str | None
    steps: int | None
    seeds: int | None
    grid: Sequence[str]
    agents: Sequence[str]
    opponents: Sequence[str]
    games: int | None
    first_deal: int | None
    loop_guard: bool | None
    typed_options: Sequence[str]
    seed: int | None


def _train(asked: _Flags, out: Path, place: Place) -> SweepReport:
    if asked.loop_guard is not None:
        raise InputError("the loop guard's switch is for a sweep with --agent")
    from card_agents.sweeps import summary

    config = load_config(asked.source)
    given: dict[str, Any] = {"method": asked.method, "steps": asked.steps}
    given |= {"eval_games": asked.games, "seed": asked.seed}
    options = read_options(config.game, asked.typed_options)
    config = config.replace(options=options, **{k: v for k, v in given.items() if v is not None})
    first_deal = TUNING_DEALS if asked.first_deal is None else asked.first_deal
    grid = read_grid(config, asked.grid)
    points = expand(config, grid, asked.seeds or _SEEDS, asked.opponents, first_deal)
    jobs = [job for point in points for job in point.jobs]
    for point in points:
        # A finished sweep opens even without its trainer.
        if not all(is_finished(out / job.name) for job in point.jobs):
            trainer_for(point.jobs[0].config)
    with claimed(out):
        figures = summary.figures(points, complete("training runs", jobs, out, place))
        summary.write(out, points, figures)
    return figures, [summary.table(figures)]


def _evaluate(asked: _Flags, out: Path, place: Place) -> SweepReport:
    if asked.method or asked.steps is not None or asked.seeds or asked.grid:
        raise InputError(
            "--agent trains nothing, so it takes no --method, --steps, --seeds or --grid"
        )
    game, options = read_game(asked.source, asked.typed_options)
    about = options_for([*asked.agents, *asked.opponents], game, options)
    about |= {"opponents": list(asked.opponents) or None, "seed": asked.seed or 0}
    about["games"] = _GAMES if asked.games is None else asked.games
    about["first_deal"] = 1 if asked.first_deal is None else asked.first_deal
    plans = []
    for agent in asked.agents:
        with UserCode.of([agent, *asked.opponents], game).watched():  # Loading may read its model.
            plans.append(plan(agent, game.name, loop_guard=asked.loop_guard, **about))
    with claimed(out):
        by_agent = [
            EvaluationJob.for_folder(out, f"parts/agent-{number}", whole)
            for number, whole in enumerate(plans, 1)
        ]
        parts = complete("evaluations", [job for jobs in by_agent for job in jobs], out, place)
        results = [Result.join([parts[job.name] for job in jobs]) for jobs in by_agent]
        figures = report.figures(results, seeds_by_config=runs_by_config(asked.agents, game))
        for name in ("results.csv", "results.json"):
            report.write(out / name, figures, results)
    return figures, report.tables(figures)
