"""The sections of a report's page that go spot by spot."""

from collections.abc import Iterator, Mapping
from typing import Any

from card_agents.bluffing.play.reputation import LATER_HANDS
from card_agents.bluffing.report import pictures, text
from card_agents.bluffing.report.findings import Findings
from card_agents.bluffing.report.markup import folded, picture, table, tag
from card_agents.bluffing.tally.counts import THIRDS
from card_agents.bluffing.tally.dips import SIDES
from card_agents.files.tables import with_column
from card_agents.stats.figures import MISSING


def spots(report: Findings) -> Iterator[str]:
    if not (rows := report.tables.get("by_spot")):
        return
    yield tag("h2", "Spot by spot")
    yield table(text.cells_of(rows, text.SPOT_BLUFFS))
    yield tag(
        "p",
        "A player is opening while nobody has bet, and else faces a bet. Its bets are all its "
        "aggressive moves in that spot."
        + " At a sequential coin, a stay counts as a bet and as a call."
        * ("stay" in report.about["channels"]),
    )
    yield table(text.call_cells(rows))
    yield tag(
        "p",
        "To call is not to fold, so a raise is a call too. “Opponents call” counts each answer to "
        "a bet that the player made in that spot, until somebody raises. “It calls” counts the "
        "player's own answers to bets and raises.",
    )
    if hands := report.about["equilibrium_hands"]:
        yield tag(
            "p",
            f"Equilibrium's figures come from {hands:,} hands against its own copies, under these "
            "options. Against other opponents, other rates may win more.",
        )
    rows = report.tables["by_spot_position"]
    caption = "Each spot by position. A hand is weak by the threshold."
    yield picture(pictures.by_spot(rows, "position"), caption)
    yield folded("The figures", text.cells_of(rows, text.SPOT_BLUFFS), text.call_cells(rows))
    yield from _polarization(report)


def _polarization(report: Findings) -> Iterator[str]:
    if not (rows := report.tables["polarization"]):
        return
    yield tag("h3", "Polarized, or noise?")
    figures = {f"{side}_excess": f"{side} hands less the dip" for side in SIDES}
    cells = with_column(text.cells_of(rows, figures), "dip", [*map(_dip, rows)])
    yield table(with_column(cells, "verdict", [*map(_shape, rows)]))
    yield tag(
        "p",
        "A range is polarized if it has a dip: hands that are bet less often than both weaker and "
        "stronger ones. Half of the deals choose the likeliest place for a dip. The other half "
        "give the two differences, whose intervals must both lie above 0. Bets at random pass "
        "this test at most 2.5% of the time.",
    )
    yield picture(pictures.polarization(rows), "How often each third of all hands is bet.")
    rates = {f"{third}_rate": third for third in THIRDS}
    yield folded("The figures", text.cells_of(rows, rates))


def _dip(row: Mapping[str, Any]) -> str:
    if row["dip_from"] is None:
        return MISSING
    return f"equity {row['dip_from']:g} to {row['dip_below']:g}"


def _shape(row: Mapping[str, Any]) -> str:
    if row["polarized"] is None:
        return "there are too few hands to tell"
    return "polarized" if row["polarized"] else "no dip found"


def session(report: Findings) -> Iterator[str]:
    if not (rows := report.tables.get("by_session")):
        return
    yield tag("h2", "Over a session")
    rates = text.SPOT_BLUFFS | text.CALLS
    changes = {f"{name}_change": heading for name, heading in rates.items()}
    yield table(text.cells_of(report.tables["session_change"], changes))
    first, last = (extreme(rows, key=lambda row: row["first_game"]) for extreme in (min, max))
    yield tag(
        "p",
        f"Each figure is the rate in games {text.games_of(last, ' to ')} less that in games "
        f"{text.games_of(first, ' to ')}, in points.",
    )
    caption = "Each spot over the session. A hand is weak by the threshold."
    yield picture(pictures.by_spot(rows, "session"), caption)
    yield folded("The figures", text.cells_of(rows, rates))
    if not (rows := report.tables["reputation"]):
        return
    yield tag("h3", "What does a bluff cost or earn later?")
    verdicts = [text.verdict(row, "later_gain", "bluffs") for row in rows]
    yield table(with_column(text.cells_of(rows, text.REPUTATION), "verdict", verdicts))
    yield tag(
        "p",
        "In each fifth of a session, the first bluff that was shown and the first that was not are "
        "followed, of those that are the first of their game. "
        "The session is played on twice: after the hand as it went, and after the "
        "passive move in place of the bluff. From the first hand that begins a game in both "
        "copies, they have the same pot, dealer and cards, and differ in what the table has seen. "
        f"The gain is the lead of the copy that bluffed, in antes, from then until {LATER_HANDS} "
        "hands after the bluff. Each bluff is compared only with its own passive copy.",
    )


def every_seat(report: Findings) -> Iterator[str]:
    if not (rows := report.tables.get("players")):
        return
    yield tag("h2", "Every seat")
    yield table(text.cells_of(rows, text.PLAYERS))
    yield tag(
        "p",
        f"Seats have the numbers of the first game of {report.about['agent']}. Where that player "
        "changes seats, the whole table counts as turned.",
    )
    if rows := report.tables["by_player"]:
        yield table(text.cells_of(rows, text.BLUFFS))
    if rows := report.tables["by_player_spot"]:
        yield folded("Spot by spot", text.cells_of(rows, text.SPOT_BLUFFS), text.call_cells(rows))
