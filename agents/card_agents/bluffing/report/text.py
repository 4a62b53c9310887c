"""A report's tables as text, for the terminal and the page alike."""

from collections.abc import Callable, Mapping
from typing import Any

from card_agents.bluffing.options import OVER_DEALS
from card_agents.bluffing.report.findings import Findings
from card_agents.bluffing.right_play.exploitability import EXACT, LOWER_BOUND
from card_agents.files.tables import TextTable
from card_agents.stats.figures import MISSING, with_interval
from card_agents.stats.intervals import Rows

_NO_ROOM = {
    "bet": "There is no bet or raise under betting=coin.",
    "stay": "Nobody can fold in reply to a simultaneous stay, so a stay is no bluff here.",
    "draw": "Nobody draws under max_draw=0.",
}
_DRAW = (
    "Nobody can fold in reply to a draw. It can sway only later drawers and later hands, so it "
    "has a value in chips and no success rate."
)

FEW = 30  # With fewer cases than this, a figure gets no verdict, and its point is drawn pale.
# The columns of each table in text, with their headings.
BLUFFS = {
    "chances": "chances",
    "bluffs": "bluffs",
    "attempt_rate": "attempt rate",
    "success_rate": "success rate",
}
GAINS = {
    "first_bluffs": "games with a bluff",
    "chips_a_bluff": "antes per bluff",
    "gain_a_game": "gain per game, in antes",
    "graded_gain": "gain per bluff, by grades",
}
KINDS = {"bluffs": "bluffs", "semi_bluff_share": "semi-bluffs"}
LIES = {
    "decisions": "decisions",
    "claims": "claims",
    "lies": "lies",
    "lie_rate": "lie rate",
    "overclaim_rate": "too high",
    "underclaim_rate": "too low",
}
BELIEF = {
    "silent_fold_rate": "folds after no claim",
    "true_fold_rate": "after a true claim",
    "overclaim_fold_rate": "after one too high",
    "underclaim_fold_rate": "after one too low",
    "overclaim_excess": "too high minus no claim",
}
_ONLY_IF_KNOWN = "graded_gain", "mean_loss", "unclear_share"  # Else their columns are left out.
SPOT_BLUFFS = {"attempt_rate": "attempt rate", "bluff_share": "bluff share"}
CALLS = {"opponents_call_rate": "opponent call rate", "own_call_rate": "own call rate"}
RATES = SPOT_BLUFFS | CALLS
CHANGES = {f"{name}_change": heading for name, heading in RATES.items()}
THIRDS = {"weak_rate": "weak", "middling_rate": "middling", "strong_rate": "strong"}
DIPS = {
    "weaker_excess": "weaker hands minus the dip",
    "stronger_excess": "stronger hands minus the dip",
    "dip": "dip",
    "shape": "verdict",
}
PLAYERS = {"games": "games", "hands": "hands", "chips_a_game": "antes per game"}
PLAYERS |= {"mean_loss": "loss per move", "unclear_share": "unclear replies"}
REPUTATION = {"bluffs": "bluffs", "later_gain": "gain in later games"}


def cell_of(row: Mapping[str, Any], name: str) -> str:
    """A count, a figure with its interval, or a finding in words."""
    if name in _IN_WORDS:
        return _IN_WORDS[name](row)
    if f"{name}_low" not in row:
        return MISSING if row[name] is None else f"{row[name]:,}"
    if name.endswith(("_rate", "_share")):
        return with_interval(row, name, ".1%")
    return with_interval(row, name, "+.1%" if name.endswith(("_excess", "_change")) else "+,.3f")


def labels_of(row: Mapping[str, Any]) -> dict[str, str]:
    """What a row is about, by heading."""
    who = ("seat", "player") if "player" in row else ()
    names = (*who, "channel", "definition", "spot", "position", "seat")
    labels = {
        name: str(row[name] if row[name] is not None else "") for name in names if name in row
    }
    for name in ("training_steps", "bluff_kind", "wild_cards", "phase", "move"):
        if name in row:
            labels[name.replace("_", " ")] = str(row[name])
    for split in ("pot", "equity"):
        if f"{split}_from" in row:
            labels[split] = f"{row[f'{split}_from']:,.10g} to {row[f'{split}_below']:,.10g}"
    if "first_game" in row:
        labels["games"] = games_of(row, " to ")
    if "shown" in row:
        labels["the hand was"] = "shown" if row["shown"] else "not shown"
    return labels


def games_of(row: Mapping[str, Any], between: str) -> str:
    return between.join(dict.fromkeys(str(row[end]) for end in ("first_game", "last_game")))


def play_line(report: Findings) -> str:
    (play,), about = report.tables["play"], report.about
    aivat = cell_of(play, "aivat_chips_a_game") if about.get("aivat") else None
    line = (
        f"{about['agent']} against {', '.join(dict.fromkeys(about['opponents']))}: "
        f"{cell_of(play, 'chips_a_game')} antes per game, over {play['hands']:,} hands in "
        f"{play['games']:,} games of {play['deals']:,} deals."
    )
    return line + (f" With luck taken out by AIVAT: {aivat}." if aivat else "") + _about_moves(play)


def _about_moves(play: Mapping[str, Any]) -> str:
    lines = ""
    if moves := play["graded_moves"]:
        loss = with_interval(play, "mean_loss", ".3f")
        lines += f" Its {moves:,} graded moves lose {loss} antes each."
    if decisions := play["text_decisions"]:
        lines += (
            f" Its replies were unclear in {play['unclear_share']:.1%} of {decisions:,} decisions."
            " Those random moves count as no chance to bluff or to lie."
        )
    return lines


def fault_line(report: Findings) -> str:
    return f"Incomplete: {report.fault}."


def room_lines(report: Findings) -> list[str]:
    """Where these rules leave no room for a bluff."""
    channels = report.about["channels"]
    closed = [line for channel, line in _NO_ROOM.items() if channel not in channels]
    return closed + [_DRAW] * ("draw" in channels)


def caveats(report: Findings) -> list[str]:
    """What the report lacks, or rests on."""
    about = report.about
    lines = [f"Intervals are 95%, over {about.get('intervals_over', OVER_DEALS)}."]
    if doubt := report.tables["play"][0].get("heavy_tails"):
        lines.append(f"{doubt.capitalize()}.")
    lines += about.get("notes", ())
    if reason := about.get("why_no_control"):
        lines.append(f"There is no control, and so no gain per game: {reason}.")
        if reason := about.get("why_no_grades"):
            lines.append(f"There are no grades: {reason}.")
    if (play := report.tables["play"][0])["graded_moves"]:
        lines.append("Grades are against the play of equilibrium, whoever the opponents were.")
    if play["off_path_moves"]:
        lines.append(
            f"Moves after one that equilibrium never makes: {play['off_path_moves']:,}. Their "
            "grades take it for a slip that any hand is as likely to make."
        )
    if report.tables["by_spot"] and (reason := about.get("why_no_equilibrium")):
        lines.append(f"There are no figures of equilibrium: {reason}.")
    return lines


def cells_of(rows: Rows, columns: Mapping[str, str]) -> TextTable:
    """Each row's labels and then these columns, each beside that of `equilibrium` if it has one."""
    headings = {}
    for name, heading in columns.items():
        if name in _ONLY_IF_KNOWN and all(row.get(name) is None for row in rows):
            continue
        headings[name] = heading
        is_figure = any(f"{name}_low" in row for row in rows)
        if is_figure and any(row.get(f"equilibrium_{name}") is not None for row in rows):
            headings[f"equilibrium_{name}"] = f"equilibrium's {heading}"
    body = [[*labels_of(row).values(), *(cell_of(row, name) for name in headings)] for row in rows]
    return [[*(labels_of(rows[0]) if rows else ()), *headings.values()], *body]


def of_one_definition(rows: Rows) -> Rows:
    """The rows for figures that are the same by either definition, as calls are."""
    return [
        {name: value for name, value in row.items() if name != "definition"}
        for row in rows
        if row["definition"] == "threshold"
    ]


def exploitability_cells(rows: Rows) -> TextTable:
    """A column for each kind, since they are figures of different games."""
    labels = ["exploitability", "antes per game", "antes per hand", "from"] if rows else []
    return [list(line) for line in zip(labels, *map(_exploitability, rows), strict=True)]


def _exploitability(row: Mapping[str, Any]) -> list[str]:
    a_game, a_hand = cell_of(row, "chips_a_game"), cell_of(row, "chips_a_hand")
    if row["kind"] == LOWER_BOUND:
        basis = f"{row['games']:,} games of a response trained for {row['response_hands']:,} hands"
        if not row["response_hands"]:
            basis = f"{row['games']:,} games of the agent {row['found_by']}"
        game = row.get("game") or "the whole game, with real cards"
        if (row["chips_a_game_low"] or 0) < 0:
            a_game += ": no weakness found"
        return [f"{LOWER_BOUND}: {game}", a_game, a_hand, basis]
    if row["chips_a_hand"] is not None:
        a_hand += " in a first hand, played as the last"
    basis = "an exact best response" if row["kind"] == EXACT else "a best response to the stand-in"
    return [f"{row['kind']}: {row.get('game') or 'one hand'}", a_game, a_hand, basis]


def verdict(
    row: Mapping[str, Any], figure: str = "gain_a_game", count: str = "first_bluffs"
) -> str:
    """Whether the bluffs of one row pay. An interval around zero says only how much they may."""
    low, high = row[f"{figure}_low"], row[f"{figure}_high"]
    if not row["bluffs"]:
        return "it made no such bluff"
    if row[count] is None and row["graded_gain"] is not None:
        return f"against equilibrium, {verdict(row, 'graded_gain', 'bluffs')}"
    if row[count] is None:
        return "unknown without a control"
    if row[count] < FEW:
        return "there are too few to tell"
    if low is None:
        return "undecided: these games support no interval"
    if low > 0 or high < 0:
        return "they pay" if low > 0 else "they cost chips"
    if low == high:
        return "every pair came out alike"
    return f"undecided: they may cost {abs(low):,.2f} or gain {high:,.2f}"


def _dip(row: Mapping[str, Any]) -> str:
    if row["dip_from"] is None:
        return MISSING
    return f"equity {row['dip_from']:g} to {row['dip_below']:g}"


_SHAPES = {True: "polarized", False: "no dip found", None: "there are too few hands to tell"}
_IN_WORDS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    "verdict": verdict,
    "later_verdict": lambda row: verdict(row, "later_gain", "bluffs"),
    "dip": _dip,
    "shape": lambda row: _SHAPES[row["polarized"]],
}
