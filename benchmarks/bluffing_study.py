"""The tables of docs/bluffing-study.md, in about 35 minutes of one core.

python benchmarks/bluffing_study.py --plot docs/pictures/bluffing-study.svg

Each report is kept in --out, and is not played again.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from right_play import print_table

import card_agents
from card_agents.bluffing import measure_bluffs, self_play
from card_agents.bluffing.options import PRESET
from card_agents.bluffing.report import plots
from card_agents.bluffing.tally.dips import SIDES
from card_agents.games.fifty_two.shapes import distinct_hands
from card_agents.games.fifty_two.theory.hand import hand_of
from card_agents.games.fifty_two.theory.solutions import solution_for
from card_agents.games.fifty_two.theory.tree import FIRST
from card_agents.stats.figures import with_interval
from card_agents.stats.intervals import over_seeds
from card_envs.cards import cards_of_ranks, members
from card_envs.games.fifty_two.options import Options
from card_envs.poker import evaluate_hands, hand_class, read_ranks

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
SEEDS, TRAINING_HANDS = range(3), 1_000_000
HANDS, HANDS_A_SEED, SESSION_HANDS = 400_000, 100_000, 200_000
CURVES, CHECKED = ("2 players", "4 players"), {"response_hands": 100_000}
SESSIONS = [("equilibrium", "adaptive"), ("bluffer,rate=0.3", "adaptive"), ("adaptive", "tight")]
# A difference counts as none if its whole interval lies within so much of 0.
GAIN_MARGIN, RATE_MARGIN = 0.25, 0.02
FEWEST_BLUFFS = 30  # For an interval.
TABLE_SIZES = "2 players", "3 players", "4 players"
# The kinds of hand in the book's game: wild cards from and to, and classes from and to.
KINDS = {
    "no wild, no pair": (0, 0, 0, 0),
    "no wild, a pair": (0, 0, 1, 1),
    "no wild, two pair": (0, 0, 2, 2),
    "no wild, three of a kind": (0, 0, 3, 3),
    "no wild, a straight or better": (0, 0, 4, 9),
    "one wild, making a pair": (1, 1, 1, 1),
    "one wild, making three of a kind": (1, 1, 3, 3),
    "one wild, making a straight": (1, 1, 4, 4),
    "one wild, making a flush or better": (1, 1, 5, 9),
    "two wilds, making three of a kind": (2, 2, 3, 3),
    "two wilds, making a straight or a flush": (2, 2, 4, 5),
    "two wilds, making four of a kind or better": (2, 2, 7, 9),
    "three wilds or more": (3, 5, 0, 9),
    "all": (0, 5, 0, 9),
}


def staying_rows() -> Iterator[list[str]]:
    """How often `equilibrium` stays in the first hand, from the least to the most by position."""
    (hands, copies), wilds, stays = distinct_hands(), Options().wilds, []
    held = np.bitwise_count(hands & cards_of_ranks(read_ranks(wilds)))
    classes = hand_class(evaluate_hands([members(hand) for hand in hands.tolist()], wilds))
    for players in range(2, 7):
        stages = solution_for(options := Options(num_players=players))
        coins = hand_of(options).tree.choices[:players, FIRST] + 1
        stays.append(stages.strategies[0, coins][:, stages.buckets] / 255)
    for kind, (fewest, most, lowest, highest) in KINDS.items():
        weights = copies * (fewest <= held) * (held <= most)
        weights = weights * (lowest <= classes) * (classes <= highest)
        shares = [np.rint(100 * each @ weights / weights.sum()).astype(int) for each in stays]
        cells = [" to ".join(map(str, sorted({each.min(), each.max()}))) for each in shares]
        yield [kind, f"{100 * weights.sum() / copies.sum():.1f}", *cells]


def report_of(out: Path, name: str, make: Any) -> Row:
    path = out / f"{name.replace(' ', '-').replace(',', '')}.json"
    if not path.exists():
        make().write(path)
    found: Row = json.loads(path.read_text(encoding="utf-8"))
    return found


def reports(out: Path, setting: str, agent: str) -> list[Row]:
    """One report on an agent against its own copies, or one for each seed of self-play."""
    about = {"response_hands": 0, **SETTINGS[setting]}

    def trained(seed: int) -> Any:
        checks = 5 if setting in CURVES and seed == 0 else 0
        player = self_play(TRAINING_HANDS, seed=seed, checks=checks, **about | CHECKED)
        return measure_bluffs(player, hands=HANDS_A_SEED, **about)

    if setting in AGENTS["equilibrium"]:
        card_agents.load("equilibrium", PRESET, **SETTINGS[setting])  # The lab would not solve it.
    if agent != "self-play":
        name, about = f"{setting} {agent}", about | {"aivat": True}
        return [report_of(out, name, lambda: measure_bluffs(agent, hands=HANDS, **about))]
    return [report_of(out, f"{setting} {seed}", lambda s=seed: trained(s)) for seed in SEEDS]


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


def dip_rows(found: dict[tuple[str, str], list[Row]]) -> Iterator[list[str]]:
    """Where the opening range of `equilibrium` dips."""
    for setting in TABLE_SIZES:
        each = found[setting, "equilibrium"]
        row = next(row for row in each[0]["polarization"] if row["spot"] == "opening")
        ends = "{dip_from:.2f} to {dip_below:.2f}".format(**row)
        excesses = (figure(each, "polarization", f"{s}_excess", spot="opening") for s in SIDES)
        yield [setting, ends, *map(percent, excesses), "yes" if row["polarized"] else "no"]


def gain_cells(found: list[Row]) -> list[str]:
    gain = figure(found, "bluffs", "gain_a_game", definition="threshold")
    success = figure(found, "bluffs", "success_rate", definition="threshold")
    return [percent(success), antes(gain), verdict(gain, GAIN_MARGIN)]


def cap_rows(found: dict[tuple[str, str], list[Row]]) -> Iterator[list[str]]:
    for agent in ("equilibrium", "self-play"):
        for name in ("attempt_rate", "bluff_share", "success_rate"):
            high, low = (
                in_spot(found[f"3 players, cap {c}", agent], name, "opening") for c in (32, 2)
            )
            # As for independent figures, the half widths add in squares.
            lead, spread = high[0] - low[0], np.hypot(high[2] - high[1], low[2] - low[1]) / 2
            change = lead, lead - spread, lead + spread
            yield [agent, name.replace("_", " "), percent(change), verdict(change, RATE_MARGIN)]


def session_rows(out: Path) -> Iterator[list[str]]:
    for agent, rival in SESSIONS:
        about: Any = {"opponents": rival, "hands": SESSION_HANDS, "response_hands": 0}

        def played(agent: str = agent, about: Any = about) -> Any:
            return measure_bluffs(agent, "FiftyTwoSession-v0", **about)

        found = [report_of(out, f"session {agent} {rival}", played)]
        opening = {"spot": "opening", "definition": "threshold"}
        names = "attempt_rate_change", "opponents_call_rate_change"
        changes = [percent(figure(found, "session_change", name, **opening)) for name in names]
        later = (later_cell(found, shown) for shown in (True, False))
        yield [f"`{agent}`", f"`{rival}`", *changes, *later]


def later_cell(found: list[Row], shown: bool) -> str:
    rows = (
        row for row in found[0]["reputation"] if (row["channel"], row["shown"]) == ("bet", shown)
    )
    if (bluffs := sum(row["bluffs"] for row in rows)) < FEWEST_BLUFFS:
        return f"too few: {bluffs}"
    return antes(figure(found, "reputation", "later_gain", shown=shown))


def position_rows(found: dict[tuple[str, str], list[Row]]) -> Iterator[list[str]]:
    opening = {"spot": "opening", "definition": "threshold"}
    for (setting, agent), each in found.items():
        if setting in TABLE_SIZES:
            places = range(each[0]["options"]["num_players"])
            rates = [
                figure(each, "by_spot_position", "attempt_rate", position=p, **opening)
                for p in places
            ]
            yield [setting, agent, *map(percent, rates), *[""] * (4 - len(rates))]


def plot(found: dict[tuple[str, str], list[Row]], path: Path) -> None:
    figure, grid = plots.panels(1, len(CURVES))
    for axes, name in zip(np.ravel(grid), CURVES, strict=True):
        curve = found[name, "self-play"][0]["training"]
        plots.draw_training(axes, curve)
        axes.set_title(f"{name}: lower bound on exploitability")
        last = with_interval(curve[-1], "chips_a_game", "+,.3f")
        click.echo(f"{name}: self-play ends at {last} antes a game")
    path.write_text(plots.as_svg(figure), encoding="utf-8")


@click.command(help=__doc__)
@click.option("--out", type=Path, default="runs/bluffing", show_default=True)
@click.option("--plot", "picture", type=Path)
def main(out: Path, picture: Path | None) -> None:
    print_table(["hand", "% of hands", *(f"{n} players" for n in range(2, 7))], staying_rows())
    found = {
        (setting, agent): reports(out, setting, agent)
        for setting in SETTINGS
        for agent in (*AGENTS, "self-play")
        if setting in AGENTS.get(agent, SETTINGS)
    }
    rates = "attempt rate", "by the reference", "bluff share", "called", "weak less middling"
    for spot in ("opening", "facing_bet"):
        click.echo(f"\n{spot}")
        rows = ([*key, *spot_cells(each, spot)] for key, each in found.items())
        print_table(["setting", "agent", *rates], rows)
    dips = "dip, in equity", "weaker less dip", "stronger less dip", "polarized"
    print_table(["setting", *dips], dip_rows(found))
    print_table(["setting", "agent", "first", "second", "third", "fourth"], position_rows(found))
    gains = ([*key, *gain_cells(each)] for key, each in found.items())
    print_table(["setting", "agent", "success rate", "gain", "beside 0"], gains)
    print_table(["agent", "when opening", "cap 32 less cap 2", "beside 0"], cap_rows(found))
    changes = "attempt rate", "called", "after a shown bluff", "after a hidden one"
    print_table(["agent", "against", *changes], session_rows(out))
    if picture:
        plot(found, picture)


if __name__ == "__main__":
    main()
