"""What each of a report's pictures shows, as lines of panels."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.ticker import MaxNLocator

from card_agents.bluffing.definitions import DEFINITIONS
from card_agents.bluffing.report.findings import Findings
from card_agents.bluffing.report.plots import PLAYER, Lines, Panel, Series, short_number
from card_agents.bluffing.report.text import FEW, games_of
from card_agents.bluffing.tally.counts import SPOT_RATES, THIRDS
from card_agents.stats.intervals import Rows

_MOVES = {"bet": "Bets and raises", "stay": "Stays", "draw": "Short draws"}
_SPOTS = {
    ("bet", "opening"): "Opening",
    ("bet", "facing_bet"): "Facing a bet",
    ("stay", "opening"): "First to stay",
    ("stay", "facing_bet"): "After a stay",
    ("draw", None): "At the draw",
}
# For each figure: what it shows, its unit, and the column that counts its cases.
_FIGURES = {
    "attempt_rate": ("attempt rate", "bluffs, of its chances", "chances"),
    "success_rate": ("success rate", "pots taken, of its bluffs", "bluffs"),
    "gain_a_game": ("gain", "antes over the control", "first_bluffs"),
    "graded_gain": ("gain by grades", "antes over the passive move", "bluffs"),
    "semi_bluff_share": ("semi-bluffs", "semi-bluffs, of its bluffs", "bluffs"),
    "mean_loss": ("loss per move", "antes lost in a move", "chances"),
    "lie_rate": ("lie rate", "lies, of its claims", "claims"),
    "bluff_share": ("share of bluffs", "bluffs, of its bets", "bets"),
    "opponents_call_rate": ("opponents call", "calls, of their answers", "opponents_answers"),
    "own_call_rate": ("it calls", "calls, of its answers", "own_answers"),
}
_ACROSS = {
    "equity": "equity against one opponent",
    "pot": "pot in antes, by doublings",
    "position": "position, from the dealer's left",
    "seat": "seat",
    "session": "games of the session",
    "steps": "steps of training",
    "training": "hands of self-play, by doublings",
}
_TENTHS = {tenth / 10: f"{tenth / 10:g}" for tenth in range(11)}


def _groups(rows: Rows, *keys: str) -> dict[Any, Rows]:
    groups: dict[Any, Rows] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups


def _place(row: Mapping[str, Any], split: str) -> tuple[float, str]:
    """Where a row lies along the axis, and its label there."""
    if split == "equity":
        return (row["equity_from"] + row["equity_below"]) / 2, ""
    if split == "pot":
        return row["pot_below"].bit_length(), short_number(row["pot_from"])
    if split == "training":
        return math.log2(row["training_hands"]), short_number(row["training_hands"])
    if split == "steps":
        return row["training_steps"], short_number(row["training_steps"])
    if split == "session":
        return (row["first_game"] + row["last_game"]) / 2, games_of(row, "–")
    return row[split], str(row[split])


def _series(label: str, rows: Rows, split: str, figure: str, cases: str) -> Series:
    places = [_place(row, split)[0] for row in rows]
    return Series(label, rows, places, figure, [row[cases] or 0 for row in rows])


def _panel(subject: str, figure: str, rows: Rows, split: str, series: list[Series]) -> Panel:
    shows, unit, _ = _FIGURES[figure]
    ticks = _TENTHS if split == "equity" else dict(_place(row, split) for row in rows)
    return Panel(
        f"{subject}: {shows}",
        _ACROSS[split],
        unit,
        series,
        ticks,
        figure.endswith(("_rate", "_share")),
    )


def _by_definition(subject: str, figure: str, rows: Rows, split: str) -> Panel:
    groups, cases = _groups(rows, "definition"), _FIGURES[figure][2]
    series = [
        _series(f"weak by the {name}", groups.get((name,), []), split, figure, cases)
        for name in DEFINITIONS
    ]
    return _panel(subject, figure, rows, split, series)


def aggression(rows: Rows, threshold: float) -> Lines:
    line = [
        Panel(
            f"{_MOVES[channel]} by hand strength",
            "equity (shaded below the threshold)",
            "share of its decisions",
            [_series("", own, "equity", "aggression_rate", "decisions")],
            _TENTHS,
            shaded_below=threshold,
        )
        for (channel,), own in _groups(rows, "channel").items()
    ]
    return [line[:2], line[2:]]


def by_level(rows: Rows, split: str) -> Lines:
    """A line of panels for each channel, with the two definitions side by side."""
    has_control = any(row["gain_a_game"] is not None for row in rows)
    figures = "attempt_rate", "gain_a_game" if has_control else "graded_gain", "success_rate"
    return [
        [_by_definition(_MOVES[channel], figure, own, split) for figure in figures]
        for (channel,), own in _groups(rows, "channel").items()
    ]


def by_spot(rows: Rows, split: str) -> Lines:
    """Panels for each spot, by the threshold, beside `equilibrium` where the rows hold it."""
    panels, rows = [], [row for row in rows if row["definition"] == "threshold"]
    for (channel, spot), own in _groups(rows, "channel", "spot").items():
        for figure in ["attempt_rate"] if channel == "draw" else SPOT_RATES:
            cases = _FIGURES[figure][2]
            series = [_series(PLAYER, own, split, figure, cases)]
            if series[0].points.size:
                series += _of_equilibrium(series[0], cases)
                panels.append(_panel(_SPOTS[channel, spot], figure, own, split, series))
    return [panels[start : start + 3] for start in range(0, len(panels), 3)]


def _of_equilibrium(own: Series, cases: str) -> list[Series]:
    if f"equilibrium_{cases}" not in own.rows[0]:
        return []
    counts = [row[f"equilibrium_{cases}"] or 0 for row in own.rows]
    return [own._replace(label="equilibrium", figure=f"equilibrium_{own.figure}", cases=counts)]


def over_training(rows: Rows) -> Lines:
    """A line of panels for each spot, by the threshold, with the level of `equilibrium`."""
    lines, rows = [], [row for row in rows if row["definition"] == "threshold"]
    for spot, own in _groups(rows, "channel", "spot").items():
        figures = "attempt_rate", "bluff_share", "semi_bluff_share"
        lines.append([_over_steps(_SPOTS[spot], figure, own) for figure in figures])
    each_point = [own[0] for own in _groups(rows, "training_steps").values()]
    return [*lines, [_over_steps("All moves", "mean_loss", each_point)]] if rows else []


def _over_steps(subject: str, figure: str, rows: Rows) -> Panel:
    series = _series(PLAYER, rows, "steps", figure, _FIGURES[figure][2])
    level = rows[0].get(f"equilibrium_{figure}")
    panel = _panel(subject, figure, rows, "steps", [series])
    last = max(series.places)
    round_steps = MaxNLocator(5, steps=[1, 2, 5, 10], integer=True).tick_values(0, last)
    ticks = {steps: short_number(steps) for steps in round_steps if steps <= last}
    return panel._replace(ticks=ticks, level=None if level is None else ("equilibrium", level))


def lies(rows: Rows) -> Lines:
    series = _series(PLAYER, rows, "equity", "lie_rate", "claims")
    return [[_panel("Claims", "lie_rate", rows, "equity", [series])]]


def polarization(rows: Rows) -> Lines:
    panels = []
    for row in rows:
        thirds = [
            {name.replace(third, "third"): value for name, value in row.items()} for third in THIRDS
        ]
        cases = [third["third_decisions"] for third in thirds]
        if min(cases):  # A shape takes all three.
            own = Series(PLAYER, thirds, range(len(THIRDS)), "third_rate", cases)
            title = f"{_SPOTS[row['channel'], row['spot']]}: shape of the range"
            labels = title, "third of all hands", "bets, of its decisions"
            series = [own, *_of_equilibrium(own, "third_decisions")]
            panels.append(Panel(*labels, series, dict(enumerate(THIRDS))))
    return [panels[:2], panels[2:]]


def training_panel(title: str, rows: Rows) -> Panel:
    """Exploitability of one kind, over training. The oldest logs have it only for a hand."""
    unit = "hand" if rows[0]["chips_a_game"] is None else "game"
    ticks = dict(_place(row, "training") for row in rows)
    series = Series(PLAYER, rows, list(ticks), f"chips_a_{unit}", [FEW] * len(rows))
    return Panel(title, _ACROSS["training"], f"antes per {unit}", [series], ticks, is_rate=False)


def training(rows: Rows) -> Lines:
    kinds = _groups(rows, "kind").items()
    return [[training_panel(f"Exploitability: {kind}", own) for (kind,), own in kinds]]


def pictures_of(report: Findings) -> dict[str, Lines]:
    """By the names of their tables."""
    tables, splits = report.tables, ("equity", "pot", "position", "seat")
    return {
        "by_spot_position": by_spot(tables["by_spot_position"], "position"),
        "polarization": polarization(tables["polarization"]),
        "aggression": aggression(tables["aggression"], report.about["threshold"]),
        **{f"by_{split}": by_level(tables[f"by_{split}"], split) for split in splits},
        "by_session": by_spot(tables["by_session"], "session"),
        "lies_by_equity": lies(tables["lies_by_equity"]),
        "by_training": over_training(tables["by_training"]),
        "training": training(tables["training"]),
    }
