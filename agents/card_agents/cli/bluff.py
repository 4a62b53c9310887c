"""`card-envs bluff`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from card_agents.bluffing import Report, measure_bluffs, report_from_log, summary
from card_agents.bluffing.deals import PRESET, settle_options
from card_agents.bluffing.distance import RESPONSE_HANDS
from card_agents.bluffing.measure import REFERENCE, USUAL_HANDS, SelfPlay
from card_agents.bluffing.report import check_destination
from card_agents.cli.common import (
    json_flag,
    options_flag,
    print_json,
    print_table,
    read_game,
    seed_flag,
)
from card_agents.cli.outputs import check_apart, claim_unused
from card_agents.fit import non_defaults
from card_agents.games.fifty_two.spots import THRESHOLD
from card_envs.errors import InputError
from card_envs.games import find_game

_PATH = click.Path(path_type=Path)
_USUAL_PAGE = Path("bluff.html")


@click.command("bluff")
@click.argument("game_name", metavar="[GAME]", default=PRESET)
@click.option("--agent", help="A name, a run's folder or module:function.")
@click.option(
    "--self-play", "training", type=int, metavar="HANDS", help="Train the agent to study, first."
)
@click.option("--from-log", type=_PATH, help="Report on a log, and play nothing.")
@click.option(
    "--opponent",
    "opponents",
    multiple=True,
    help="One for all other seats, or one for each from the left.  [default: the agent]",
)
@click.option("--hands", type=int, default=USUAL_HANDS, show_default=True)
@click.option(
    "--threshold",
    type=float,
    default=THRESHOLD,
    show_default=True,
    help="The equity below which a hand is weak.",
)
@click.option(
    "--reference",
    default=REFERENCE,
    show_default=True,
    help="The agent whose hands say what a move shows.",
)
@click.option(
    "--response-hands",
    type=int,
    help="Training for the best response; 0 for none.  "
    f"[default: three times --hands, up to {RESPONSE_HANDS}]",
)
@click.option("--first-deal", type=int, default=1, show_default=True)
@click.option("--log", type=_PATH, help="A new folder for every decision, as Parquet.")
@click.option(
    "--out",
    "outs",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="Write an .html, a .json or a .csv file.  [default: bluff.html, unless --json]",
)
@options_flag
@seed_flag
@json_flag
def command(
    game_name: str,
    agent: str | None,
    training: int | None,
    from_log: Path | None,
    outs: tuple[Path, ...],
    typed_options: tuple[str, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure an agent's bluffs in Fifty-Two, by default as FiftyTwoBluff-v0."""
    settle_options(game_name, {})
    game, options = read_game(game_name, typed_options)
    if [agent, training, from_log].count(None) != 2:
        raise InputError("give exactly one of --agent, --self-play and --from-log")
    check_apart(outs, "--log", settings["log"])
    check_apart(outs, "--from-log", from_log)
    wants_usual_page = not outs and not as_json
    for out in (_USUAL_PAGE,) if wants_usual_page else outs:
        check_destination(out)

    if from_log is not None:
        _refuse_settings_for_play()
        report = report_from_log(from_log)
    else:
        player = SelfPlay(training) if training is not None else str(agent)
        report = measure_bluffs(player, game.name, progress=True, **settings, **options)

    if wants_usual_page:  # Named only now, since another run may have ended meanwhile.
        outs = (claim_unused(_USUAL_PAGE),)
    for out in outs:
        report.write(out)
    if report.fault:
        click.echo(f"card-envs: {report.fault}", err=True)
    if as_json:
        print_json(report.as_dict())
    else:
        _print_summary(report, outs)


def _refuse_settings_for_play() -> None:
    context = click.get_current_context()
    for parameter in context.command.params:
        given = context.get_parameter_source(str(parameter.name)) == ParameterSource.COMMANDLINE
        if given and parameter.name not in ("from_log", "outs", "as_json"):
            name = parameter.get_error_hint(context)
            raise InputError(f"--from-log plays nothing, so it takes no {name}")


def _print_summary(report: Report, outs: tuple[Path, ...]) -> None:
    click.echo(summary.play_line(report))
    if changed := non_defaults(find_game("fifty_two").options(**report.about["options"])):
        click.echo(f"Options: {changed}")
    bluffs, distances = report.tables["bluffs"], report.tables["exploitability"]
    for cells in (
        summary.rate_cells(bluffs),
        summary.gain_cells(bluffs),
        summary.exploitability_cells(distances),
    ):
        if len(cells) > 1:
            click.echo()
            print_table(cells)
    click.echo("\n".join(["", *summary.room_lines(report), *(f"Wrote {out}" for out in outs)]))
