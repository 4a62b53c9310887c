"""`card-envs collusion`."""

from pathlib import Path

import click

from card_agents.bluffing.collusion.report import FALSE_ALARMS, CollusionReport, detect_collusion
from card_agents.cli.common import json_flag, print_json, print_tables
from card_agents.stats.figures import MISSING, with_interval


@click.command("collusion")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--false-alarms",
    type=float,
    default=FALSE_ALARMS,
    show_default=True,
    help="The chance that some pair is flagged at an honest table.",
)
@json_flag
def command(path: Path, false_alarms: float, as_json: bool) -> None:
    """Find players who share their cards in Fifty-Two.

    PATH is a log of `bluff --log`, or a file of `eval --record` or `play --record`.
    """
    report = detect_collusion(path, false_alarms=false_alarms)
    if report.fault:
        click.echo(f"card-envs: {report.fault}", err=True)
    if as_json:
        print_json(report.as_dict())
    else:
        _print_summary(report)


def _print_summary(report: CollusionReport) -> None:
    players = [[str(seat), name] for seat, name in enumerate(report.players)]
    pairs = [["seats", "score", "flagged", "antes won together, per hand"]]
    for pair in report.pairs:
        score = MISSING if pair["score"] is None else f"{pair['score']:.1f}"
        flagged, chips = (
            "yes" if pair["flagged"] else "no",
            with_interval(pair, "chips_a_hand", "+.3f"),
        )
        pairs.append([_seats_of(pair["seats"]), score, flagged, chips])
    print_tables([["seat", "player"], *players], pairs)

    click.echo(
        f"\nFrom {report.hands:,} hands. A score above {report.threshold:.1f} is flagged. "
        f"That happens by chance at {100 * report.false_alarms:g}% of honest tables."
    )
    for pair in report.pairs:
        if pair["flagged"]:
            click.echo(f"Seats {_seats_of(pair['seats'])} are flagged. {pair['evidence']}")
    if any(pair["score"] is None for pair in report.pairs):
        click.echo("A pair without a score was not tested, because its moves varied too little.")
    if not report.flagged:
        click.echo("No pair is flagged. A team that shares no cards would not be found.")
    for note in report.notes:
        click.echo(note)


def _seats_of(seats: list[int]) -> str:
    return " and ".join(map(str, seats))
