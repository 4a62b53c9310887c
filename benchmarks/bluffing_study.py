"""How `equilibrium`, `learned` and self-play bluff. It takes about 35 minutes of one core."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

import card_agents
from card_agents.bluffing import measure_bluffs, self_play
from card_agents.bluffing.options import PRESET
from card_agents.bluffing.report import pictures, plots
from card_agents.bluffing.tally.dips import SIDES
from card_agents.files.pages import as_svg
from card_agents.files.tables import markdown_table
from card_agents.files.writing import write_text
from card_agents.stats.figures import with_interval
from card_agents.stats.intervals import over_seeds
from shared.manual import Bench, Measure, benchmark

Row = dict[str, Any]
Figure = tuple[float, float, float]  # With the ends of its interval.
# Each is FiftyTwoBluff-v0 but for these options.
SETTINGS: dict[str, dict[str, Any]] = {
    "2 players": {"num_players": 2},
    "3 players": {"num_players": 3},
    "4 players": {},
    "6 players": {"num_players": 6},
    "3 players, cap 2": {"num_players": 3, "match_cap": 2},
    "3 players, cap 32": {"num_players": 3, "match_cap": 32},
    "3 players, no wilds": {"num_players": 3, "wilds": ()},
}
AGENTS = {"equilibrium": set(SETTINGS) - {"6 players"}, "learned": {"2 players", "4 players"}}
CURVES = "2 players", "4 players"  # The settings whose first seed is measured during training.
SESSIONS = [("equilibrium", "adaptive"), ("bluffer,rate=0.3", "adaptive"), ("adaptive", "tight")]
# A difference counts as none if its whole interval lies within so much of 0.
GAIN_MARGIN, RATE_MARGIN = 0.25, 0.02
FEWEST_BLUFFS = 30  # For an interval.
TABLE_SIZES = "2 players", "3 players", "4 players"
OPENING = {"spot": "opening", "definition": "threshold"}


def report_on(agent: str, options: Row, hands: int) -> Row:
    return measure_bluffs(agent, hands=hands, response_hands=0, aivat=True, **options).as_dict()


def report_on_self_play(options: Row, seed: int, checks: int, hands: int) -> Row:
    """It trains for ten times as many hands as it is measured on."""
    player = self_play(10 * hands, seed=seed, checks=checks, response_hands=hands, **options)
    return measure_bluffs(player, hands=hands, response_hands=0, **options).as_dict()


def reports(bench: Bench, setting: str, agent: str) -> list[Row]:
    """One report on an agent against its own copies, or one for each seed of self-play."""
    # In a tiny run one quick setting stands for all, so that only one has to be solved.
    setting = bench.size(setting, tiny="2 players")
    options: Any = SETTINGS[setting] | bench.size({}, tiny={"max_hands": 1})
    if setting in AGENTS["equilibrium"]:
        card_agents.load("equilibrium", PRESET, **options)  # The lab would not solve it.
    if agent != "self-play":
        return [bench.kept(report_on, agent, options, bench.size(400_000, tiny=2000))]
    seeds, checks, hands = bench.size((3, 5, 100_000), tiny=(2, 1, 1000))
    checks_by_seed = [checks if setting in CURVES else 0] + [0] * (seeds - 1)
    return [
        bench.kept(report_on_self_play, options, seed, own_checks, hands)
        for seed, own_checks in enumerate(checks_by_seed)
    ]


def label_of(agent: str) -> str:
    return f"`{agent}`" if agent in AGENTS else agent


def every_report(
    bench: Bench, settings: Iterable[str] = SETTINGS
) -> dict[tuple[str, str], list[Row]]:
    """By the first two cells of a table's row."""
    return {
        (setting, label_of(agent)): reports(bench, setting, agent)
        for setting in settings
        for agent in (*AGENTS, "self-play")
        if setting in AGENTS.get(agent, SETTINGS)
    }


def figure(found: list[Row], table: str, name: str, **key: Any) -> Figure:
    """One report's interval is over deals, and that of several over their seeds."""
    key = {"channel": "bet"} | key
    rows = [next(row for row in each[table] if key.items() <= row.items()) for each in found]
    if len(rows) == 1:
        return rows[0][name], rows[0][f"{name}_low"], rows[0][f"{name}_high"]
    mean, interval = over_seeds(np.array([row[name] for row in rows], float))
    assert interval
    return mean, *interval


def in_spot(found: list[Row], name: str, spot: str, definition: str = "threshold") -> Figure:
    return figure(found, "by_spot", name, spot=spot, definition=definition)


def percent(found: Figure) -> str:
    value, low, high = found
    return (
        "" if value is None or np.isnan(value) else f"{100 * value:.1f} ± {50 * (high - low):.1f}"
    )


def antes(found: Figure) -> str:
    value, low, high = found
    return f"{value:+.2f} ± {(high - low) / 2:.2f}"


def verdict(found: Figure, margin: float) -> str:
    """Equivalence by two one-sided tests, each at 2.5%."""
    _, low, high = found
    if -margin < low and high < margin:
        return "equivalent"
    return "higher" if low > 0 else "lower" if high < 0 else "undecided"


def spot_cells(found: list[Row], spot: str) -> list[str]:
    rates = [
        in_spot(found, "attempt_rate", spot),
        in_spot(found, "attempt_rate", spot, "reference"),
    ]
    others = "bluff_share", "opponents_call_rate"
    rates += [in_spot(found, name, spot) for name in others]
    return [*map(percent, [*rates, figure(found, "polarization", "weak_excess", spot=spot)])]


def rates_in(spot: str, bench: Bench) -> str:
    rows = ([*key, *spot_cells(found, spot)] for key, found in every_report(bench).items())
    rates = "attempt rate", "by the reference", "bluff share", "called", "weak minus middling"
    return markdown_table(["setting", "agent", *rates], rows)


def dips(bench: Bench) -> str:
    """Where the opening range of `equilibrium` dips."""
    rows = []
    for setting in TABLE_SIZES:
        found = reports(bench, setting, "equilibrium")
        row = next(row for row in found[0]["polarization"] if row["spot"] == "opening")
        ends = "{dip_from:.2f} to {dip_below:.2f}".format(**row)
        excesses = (figure(found, "polarization", f"{s}_excess", spot="opening") for s in SIDES)
        rows.append([setting, ends, *map(percent, excesses), "yes" if row["polarized"] else "no"])
    heading = "setting", "dip, in equity", "weaker minus dip", "stronger minus dip", "polarized"
    return markdown_table(heading, rows)


def positions(bench: Bench) -> str:
    rows, names = [], ("first", "second", "third", "fourth")
    for key, found in every_report(bench, TABLE_SIZES).items():
        rates = [
            figure(found, "by_spot_position", "attempt_rate", position=position, **OPENING)
            for position in range(found[0]["options"]["num_players"])
        ]
        rows.append([*key, *map(percent, rates), *[""] * (len(names) - len(rates))])
    return markdown_table(["setting", "agent", *names], rows)


def gains(bench: Bench) -> str:
    rows = []
    for key, found in every_report(bench).items():
        gain = figure(found, "bluffs", "gain_a_game", definition="threshold")
        success = figure(found, "bluffs", "success_rate", definition="threshold")
        rows.append([*key, percent(success), antes(gain), verdict(gain, GAIN_MARGIN)])
    return markdown_table(["setting", "agent", "success rate", "gain", "compared with 0"], rows)


def cap(bench: Bench) -> str:
    rows = []
    for agent in ("equilibrium", "self-play"):
        both = [reports(bench, f"3 players, cap {chips}", agent) for chips in (32, 2)]
        for name in ("attempt_rate", "bluff_share", "success_rate"):
            high, low = (in_spot(found, name, "opening") for found in both)
            # As for independent figures, the half widths add in squares.
            lead, spread = high[0] - low[0], np.hypot(high[2] - high[1], low[2] - low[1]) / 2
            change = lead, lead - spread, lead + spread
            cells = name.replace("_", " "), percent(change), verdict(change, RATE_MARGIN)
            rows.append([label_of(agent), *cells])
    return markdown_table(["agent", "when opening", "cap 32 minus cap 2", "compared with 0"], rows)


def self_play_curves(bench: Bench) -> str:
    panels, rows = [], []
    for setting in CURVES:
        curve = reports(bench, setting, "self-play")[0]["training"]
        panels.append(pictures.training_panel(f"{setting}: lower bound on exploitability", curve))
        rows.append([setting, with_interval(curve[-1], "chips_a_game", ".2f")])
    picture = plots.draw_panels([panels])
    assert picture is not None
    write_text(bench.picture("bluffing-study.svg"), as_svg(picture))
    return markdown_table(["setting", "lower bound after training, in antes per game"], rows)


def report_on_sessions(agent: str, rival: str, hands: int, options: Row) -> Row:
    about = {"opponents": rival, "hands": hands, "response_hands": 0, **options}
    return measure_bluffs(agent, "FiftyTwoSession-v0", **about).as_dict()


def later_cell(found: list[Row], shown: bool) -> str:
    rows = (
        row for row in found[0]["reputation"] if (row["channel"], row["shown"]) == ("bet", shown)
    )
    if (bluffs := sum(row["bluffs"] for row in rows)) < FEWEST_BLUFFS:
        return f"too few: {bluffs}"
    return antes(figure(found, "reputation", "later_gain", shown=shown))


def sessions(bench: Bench) -> str:
    rows, effort = [], bench.size((200_000, {}), tiny=(1000, {"session_games": 20, "max_hands": 1}))
    for agent, rival in bench.size(SESSIONS, tiny=SESSIONS[1:2]):
        found = [bench.kept(report_on_sessions, agent, rival, *effort)]
        names = "attempt_rate_change", "opponents_call_rate_change"
        changes = [percent(figure(found, "session_change", name, **OPENING)) for name in names]
        later = (later_cell(found, shown) for shown in (True, False))
        rows.append([f"`{agent}`", f"`{rival}`", *changes, *later])
    columns = "attempt rate", "called", "after a shown bluff", "after a hidden one"
    return markdown_table(["agent", "against", *columns], rows)


BLOCKS: dict[str, Measure] = {
    "opening": functools.partial(rates_in, "opening"),
    "dips": dips,
    "positions": positions,
    "facing-a-bet": functools.partial(rates_in, "facing_bet"),
    "gains": gains,
    "cap": cap,
    "self-play": self_play_curves,
    "sessions": sessions,
}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
