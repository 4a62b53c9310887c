"""A report's tables as text, for the terminal and the page alike."""

from collections.abc import Mapping
from typing import Any

from card_agents.bluffing.distance import LOWER_BOUND
from card_agents.bluffing.findings import Findings
from card_agents.stats import Rows

Cells = list[list[str]]  # The first row is the heading.
_NO_ROOM = {
    "bet": "There is no bet or raise under betting=coin.",
    "stay": "Nobody can fold in reply to a simultaneous stay, so a stay is no bluff here.",
    "draw": "Nobody draws under max_draw=0.",
}
_DRAW = (
    "Nobody can fold in reply to a draw. It can sway only later drawers and later hands, so it "
    "has a value in chips and no success rate."
)


def with_interval(row: Mapping[str, Any], name: str) -> str:
    if row[name] is None:
        return "n/a"
    form = "{:.1%}" if name.endswith("_rate") else "{:+,.3f}"
    if row[f"{name}_low"] is None:
        return form.format(row[name])
    return f"{form} ({form} to {form})".format(row[name], row[f"{name}_low"], row[f"{name}_high"])


def level_of(row: Mapping[str, Any]) -> str:
    """The seat, position, pots or equities of a row in a `by_` table."""
    for split in ("pot", "equity"):
        if f"{split}_from" in row:
            return f"{row[f'{split}_from']:,.10g} to {row[f'{split}_below']:,.10g}"
    return str(row.get("seat", row.get("position")))


def play_line(report: Findings) -> str:
    (play,), about = report.tables["play"], report.about
    return (
        f"{about['agent']} against {', '.join(dict.fromkeys(about['opponents']))}: "
        f"{with_interval(play, 'chips_a_game')} antes a game, over {play['hands']:,} hands in "
        f"{play['games']:,} games of {play['deals']:,} deals."
    )


def room_lines(report: Findings) -> list[str]:
    """Where these rules leave no room for a bluff."""
    channels = report.about["channels"]
    closed = [line for channel, line in _NO_ROOM.items() if channel not in channels]
    return closed + [_DRAW] * ("draw" in channels)


def _cells(rows: Rows, split: str | None, counts: list[str], figures: dict[str, str]) -> Cells:
    heading = ["channel", "definition", *([split] if split else [])]
    return [[*heading, *(name.replace("_", " ") for name in counts), *figures.values()]] + [
        [row["channel"], row["definition"], *([level_of(row)] if split else [])]
        + [f"{row[name]:,}" for name in counts]
        + [with_interval(row, name) for name in figures]
        for row in rows
    ]


def rate_cells(rows: Rows, split: str | None = None) -> Cells:
    figures = {"attempt_rate": "attempt rate", "success_rate": "success rate"}
    return _cells(rows, split, ["chances", "bluffs"], figures)


def gain_cells(rows: Rows, split: str | None = None) -> Cells:
    figures = {"chips_a_bluff": "antes won in the hand", "gain_a_game": "gain over the control"}
    return _cells(rows, split, ["first_bluffs"], figures)


def exploitability_cells(rows: Rows) -> Cells:
    def basis(row: Mapping[str, Any]) -> str:
        if row["kind"] != LOWER_BOUND:
            return "one hand, played as the last"
        return f"{row['games']:,} games of a response trained for {row['response_hands']:,} hands"

    return [["exploitability", "antes a hand", "antes a game", "from"]] + [
        [r["kind"], with_interval(r, "chips_a_hand"), with_interval(r, "chips_a_game"), basis(r)]
        for r in rows
    ]


def verdict(row: Mapping[str, Any]) -> str:
    """Whether the bluffs of one row pay, as far as the interval tells."""
    if not row["bluffs"]:
        return "it made no such bluff"
    if row["gain_a_game_low"] is None:
        return "there are too few to tell"
    if row["gain_a_game_low"] > 0:
        return "they pay"
    return "they cost chips" if row["gain_a_game_high"] < 0 else "the interval holds zero"
