"""`card-envs bluff`."""

import itertools
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from card_agents.agent.option_checks import non_defaults
from card_agents.bluffing import Report, measure_bluffs, report_from_log
from card_agents.bluffing.measure import REFERENCE, USUAL_HANDS, SelfPlayRequest
from card_agents.bluffing.options import PRESET, settle_options
from card_agents.bluffing.play.reputation import LATER_HANDS
from card_agents.bluffing.report import text
from card_agents.bluffing.report.report import PLOT_FORMATS, check_destination, check_plots_folder
from card_agents.bluffing.right_play.exploitability import RESPONSE_HANDS
from card_agents.cli.common import (
    first_deal_flag,
    json_flag,
    options_flag,
    print_json,
    print_tables,
    read_game,
    seed_flag,
)
from card_agents.cli.outputs import check_apart, write_unused
from card_agents.games.fifty_two.spots import THRESHOLD
from card_agents.stats.intervals import Rows
from card_envs.errors import InputError
from card_envs.games import find_game

_PATH = click.Path(path_type=Path)
_USUAL_PAGE = Path("bluff.html")
_POINTS_SHOWN = 4


@click.command("bluff")
@click.argument("game_name", metavar="[GAME]", default=PRESET)
@click.option(
    "--agent", help="The agent to study: a name, a run's folder, FOLDER@all or module:name."
)
@click.option(
    "--self-play",
    "training",
    type=int,
    metavar="HANDS",
    help="Train an agent by self-play for this many hands, and study it.",
)
@click.option(
    "--save", type=_PATH, metavar="FOLDER", help="Save the --self-play agent as a run here."
)
@click.option("--from-log", type=_PATH, help="Study a log or saved games, instead of playing.")
@click.option(
    "--player",
    metavar="NAME",
    help="The player or subject to study in saved games.  [default: human, or else the first name]",
)
@click.option(
    "--opponent",
    "opponents",
    multiple=True,
    help="The agent in all other seats. Or repeat it for each seat.  [default: the agent itself]",
)
@click.option("--hands", type=int, default=USUAL_HANDS, show_default=True, help="Hands to play.")
@click.option(
    "--threshold",
    type=float,
    default=THRESHOLD,
    show_default=True,
    help="A hand is weak if its equity (its chance to win) is below this.",
)
@click.option(
    "--reference",
    default=REFERENCE,
    show_default=True,
    help="An honest agent. A hand also counts as weak if this agent seldom bets such a hand.",
)
@click.option(
    "--response-hands",
    type=int,
    help="Hands to train a best response for, to measure exploitability; 0 for none.  "
    f"[default: three times --hands, up to {RESPONSE_HANDS}; 0 for a slow agent]",
)
@click.option(
    "--control/--no-control",
    default=None,
    help="Replay games without bluffs, to find the gain.  [default: on; off for a slow agent]",
)
@click.option(
    "--grades/--no-grades",
    default=None,
    help="Grade each move against equilibrium.  [default: for saved games and slow agents]",
)
@click.option(
    "--later-hands",
    type=int,
    default=LATER_HANDS,
    show_default=True,
    help="In a session, follow what a bluff earns or costs for this many hands.",
)
@click.option("--aivat", is_flag=True, help="Take luck out of the chips and the gains.")
@first_deal_flag
@click.option("--log", type=_PATH, help="Save every decision as Parquet files in this new folder.")
@click.option(
    "--out",
    "outs",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="Write an .html, a .json or a .csv file.  [default: bluff.html, unless --json]",
)
@click.option("--plots", type=_PATH, metavar="FOLDER", help="Save each plot in this new folder.")
@click.option(
    "--plot-format", type=click.Choice(PLOT_FORMATS.words), default="pdf", show_default=True
)
@options_flag
@seed_flag
@json_flag
def command(
    game_name: str,
    agent: str | None,
    training: int | None,
    save: Path | None,
    from_log: Path | None,
    player: str | None,
    outs: tuple[Path, ...],
    plots: Path | None,
    plot_format: str,
    typed_options: tuple[str, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure an agent's bluffs in Fifty-Two.

    GAME is fifty_two or one of its ids, by default FiftyTwoBluff-v0. Give one of --agent,
    --self-play and --from-log.
    """
    settle_options(game_name, {})
    game, options = read_game(game_name, typed_options)
    if [agent, training, from_log].count(None) != 2:
        raise InputError("give exactly one of --agent, --self-play and --from-log")
    check_apart(outs, "--from-log", from_log)
    if player is not None and from_log is None:
        raise InputError("--player picks a name in the saved games of --from-log; use --agent")
    if save is not None and training is None:
        raise InputError("--save keeps what --self-play learns, so it needs that flag")
    _check_folders(outs, save=save, plots=plots, log=settings["log"])
    if plots is not None:
        check_plots_folder(plots)
    wants_usual_page = not outs and not as_json
    for out in (_USUAL_PAGE,) if wants_usual_page else outs:
        check_destination(out)

    if from_log is not None:
        given = _settings_for_reading()
        report = report_from_log(from_log, player=player, **{n: settings[n] for n in given})
    else:
        studied = SelfPlayRequest(training, save) if training is not None else str(agent)
        report = measure_bluffs(studied, game.name, progress=True, **settings, **options)

    if report.fault:
        click.echo(f"card-envs: {report.fault}", err=True)
    try:
        if plots is not None:  # First, since a report may go into the same folder.
            report.save_plots(plots, plot_format)
        if wants_usual_page:
            # Named only now, since another run may have ended meanwhile.
            outs = (write_unused(_USUAL_PAGE, report.write),)
        else:
            for out in outs:
                report.write(out)
    finally:  # If the disk is full, the figures are not lost.
        if as_json:
            print_json(report.as_dict())
        else:
            _print_summary(report)
    if not as_json:
        click.echo("".join(f"Wrote {path}\n" for path in (save, plots, *outs) if path), nl=False)


def _check_folders(outs: tuple[Path, ...], **given: Path | None) -> None:
    """Fail now, and not after the work."""
    folders = {f"--{flag}": folder for flag, folder in given.items() if folder is not None}
    for (flag, one), (other_flag, other) in itertools.combinations(folders.items(), 2):
        if _nested(one.resolve(), other.resolve()):
            raise InputError(
                f"{flag} {one} and {other_flag} {other} overlap: give each a folder of its own"
            )
    for flag, folder in folders.items():
        check_apart(outs, flag, folder)
    if save := given["save"]:
        for out in outs:
            if save.resolve() in out.resolve().parents[1:]:
                raise InputError(f"--save needs an empty folder, so --out cannot be {out}")


def _nested(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _settings_for_reading() -> list[str]:
    """Those that were typed. What only a played report takes is refused."""
    context, given = click.get_current_context(), []
    for parameter in context.command.params:
        if context.get_parameter_source(name := str(parameter.name)) != ParameterSource.COMMANDLINE:
            continue
        if name in ("threshold", "reference", "grades", "log"):
            given.append(name)
        elif name not in ("from_log", "player", "outs", "plots", "plot_format", "as_json"):
            flag = parameter.get_error_hint(context)
            raise InputError(f"--from-log plays nothing, so it takes no {flag}")
    return given


def _some_points(rows: Rows) -> Rows:
    """The opening, at a few points of the training that end with the last."""
    rows = [row for row in rows if (row["definition"], row["spot"]) == ("threshold", "opening")]
    steps = sorted({row["training_steps"] for row in rows})
    shown = {*steps[:1], *steps[:: -max(len(steps) // _POINTS_SHOWN, 1)]}
    return [row for row in rows if row["training_steps"] in shown]


def _print_summary(report: Report) -> None:
    tables = report.tables
    if report.fault:
        click.echo(text.fault_line(report))
    click.echo(text.play_line(report))
    if changed := non_defaults(find_game("fifty_two").options(**report.about["options"])):
        click.echo(f"Options: {changed}")
    spots = sorted(tables["by_spot"], key=lambda r: (r["channel"], r["definition"] != "threshold"))
    talk = [row for row in tables["talk"] if row["claims"]]
    for cells in (
        text.cells_of(tables["bluffs"], text.BLUFFS),
        text.cells_of(spots, text.SPOT_BLUFFS),
        text.cells_of(tables["bluffs"], text.GAINS),
        text.cells_of([row for row in spots if row["semi_bluff_share"] is not None], text.KINDS),
        text.cells_of(talk, text.LIES),
        text.cells_of(tables["belief"] if talk else [], text.BELIEF),
        text.cells_of(_some_points(tables["by_training"]), text.SPOT_BLUFFS),
        text.cells_of(tables["reputation"], text.REPUTATION),
        text.cells_of(tables["players"], text.PLAYERS),
        text.cells_of(tables["by_player"], text.BLUFFS),
        text.exploitability_cells(tables["exploitability"]),
    ):
        if len(cells) > 1:
            click.echo()
            print_tables(cells)
    click.echo("\n".join(["", *text.room_lines(report), *text.caveats(report)]))
