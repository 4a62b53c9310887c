"""How `equilibrium`, `learned` and two learners bluff. It takes about 100 minutes of one core."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path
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
from card_agents.learning import load_config, train
from card_agents.runs.run import CONFIG_FILE
from card_agents.stats.figures import figures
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
USUAL, THRESHOLDS = 0.5, (0.35, 0.5, 0.65)
AT_THRESHOLDS = [f"below {threshold}" for threshold in THRESHOLDS]
SELF_PLAY_SEEDS, PPO_SEEDS, PPO_STEPS = 10, 5, 2**26
DEALS_A_SEED = 10**6
# Each row's agent and opponent, its threshold, and for how many hands a bluff is followed.
SESSIONS = [
    ("equilibrium", "adaptive", USUAL, 20),
    *(("bluffer,rate=0.3", "adaptive", threshold, 20) for threshold in THRESHOLDS),
    *(("bluffer,rate=0.3", "adaptive", USUAL, hands) for hands in (5, 60)),
    ("adaptive", "tight", USUAL, 20),
]
MARGIN = 0.05  # Of a first bet. A gain counts as none if its whole interval lies within so much.
FEWEST_BLUFFS = 30  # For an interval.
TABLE_SIZES = "2 players", "3 players", "4 players"
OPENING = {"spot": "opening", "definition": "threshold"}


def options_of(bench: Bench, setting: str) -> Row:
    """In a tiny run one quick setting stands for all, so that only one has to be solved."""
    return bench.size(SETTINGS[setting], tiny={"num_players": 2, "max_hands": 1})


def kept_report(bench: Bench, agent: str, seed: int = 0, **about: Any) -> Row:
    """A report that is made once. `agent` is a built-in agent, or a run in the bench's folder.

    Each seed plays deals of its own. Or an interval over seeds would miss the luck of the deals.
    """
    about |= {"first_deal": 1 + seed * DEALS_A_SEED, "seed": seed} if seed else {}

    def report(agent: str, about: Row) -> Row:
        player = agent if agent in AGENTS else str(bench.folder / agent)
        return measure_bluffs(player, response_hands=0, **about).as_dict()

    return bench.kept(report, agent, about)


def run_folder(bench: Bench, learner: str, setting: str, seed: int) -> Path:
    setting = bench.size(setting, tiny="all")
    return bench.folder / re.sub(r"\W+", "-", f"{learner} {setting} {seed}")


def self_play_runs(bench: Bench, setting: str) -> list[str]:
    seeds, hands = bench.size((SELF_PLAY_SEEDS, 10**6), tiny=(2, 5000))
    folders = [run_folder(bench, "self-play", setting, seed) for seed in range(seeds)]
    for seed, folder in enumerate(folders):
        if not (folder / CONFIG_FILE).exists():
            self_play(hands, seed=seed, checks=0, **options_of(bench, setting)).save(folder)
    return [folder.name for folder in folders]


def reports(bench: Bench, setting: str, agent: str, threshold: float = USUAL) -> list[Row]:
    """One report on an agent against its own copies, or one for each seed of self-play."""
    about = options_of(bench, setting) | {"threshold": bench.size(threshold, tiny=USUAL)}
    if setting in AGENTS["equilibrium"]:  # The lab would not solve it.
        card_agents.load("equilibrium", PRESET, **options_of(bench, setting))
    if agent in AGENTS:
        return [
            kept_report(bench, agent, hands=bench.size(400_000, tiny=2000), aivat=True, **about)
        ]
    hands = bench.size(100_000, tiny=1000)
    runs = enumerate(self_play_runs(bench, setting))
    return [kept_report(bench, run, seed, hands=hands, **about) for seed, run in runs]


def at_thresholds(bench: Bench, setting: str, agent: str) -> list[list[Row]]:
    return [reports(bench, setting, agent, threshold) for threshold in THRESHOLDS]


def label_of(agent: str) -> str:
    return f"`{agent}`" if agent in AGENTS else agent


def studied(settings: Iterable[str] = SETTINGS) -> list[tuple[str, str]]:
    """Each setting with each agent that plays it."""
    agents = *AGENTS, "self-play"
    return [(s, agent) for s in settings for agent in agents if s in AGENTS.get(agent, SETTINGS)]


def row_in(report: Row, table: str, **key: Any) -> Row:
    key = {"channel": "bet"} | key
    return next((row for row in report[table] if key.items() <= row.items()), {})


def pooled(rows: list[Row], name: str) -> Figure:
    """One report's interval is over deals, and that of several over their seeds."""
    if len(rows) == 1:
        value, low, high = (rows[0].get(key) for key in figures(name))
        return (np.nan,) * 3 if low is None else (value, low, high)
    return over_runs([row.get(name) for row in rows])


def over_runs(values: list[Any]) -> Figure:
    mean, interval = over_seeds(np.array(values, float))
    assert interval
    return mean, *interval


def figure(found: list[Row], table: str, name: str, **key: Any) -> Figure:
    return pooled([row_in(report, table, **key) for report in found], name)


def lead(one: Figure, other: Figure) -> Figure:
    """As for independent figures, the half widths add in squares."""
    value, spread = one[0] - other[0], np.hypot(one[2] - one[1], other[2] - other[1]) / 2
    return value, value - spread, value + spread


def in_spot(found: list[Row], name: str, spot: str, definition: str = "threshold") -> Figure:
    return figure(found, "by_spot", name, spot=spot, definition=definition)


def percent(found: Figure) -> str:
    value, low, high = found
    return "" if np.isnan(value) else f"{100 * value:z.1f} ± {50 * (high - low):.1f}"


def antes(found: Figure, places: int = 2) -> str:
    value, low, high = found
    return "" if np.isnan(value) else f"{value:+z.{places}f} ± {(high - low) / 2:.{places}f}"


def rates_in(spot: str, bench: Bench) -> str:
    rows = []
    for setting, agent in studied():
        found = reports(bench, setting, agent)
        rates = [
            in_spot(each, "attempt_rate", spot) for each in at_thresholds(bench, setting, agent)
        ]
        rates.append(in_spot(found, "attempt_rate", spot, "reference"))
        rates += [in_spot(found, name, spot) for name in ("bluff_share", "opponents_call_rate")]
        rates.append(figure(found, "polarization", "weak_excess", spot=spot))
        rows.append([setting, label_of(agent), *map(percent, rates)])
    others = "by the reference", "bluff share", "called", "weak minus middling"
    return markdown_table(["setting", "agent", *AT_THRESHOLDS, *others], rows)


def semi_bluffs(found: list[Row]) -> str:
    bluffs = sum(row_in(report, "by_spot", **OPENING)["bluffs"] for report in found)
    return percent(in_spot(found, "semi_bluff_share", "opening")) * (bluffs >= FEWEST_BLUFFS)


def kinds(bench: Bench) -> str:
    rows = []
    for setting, agent in studied(TABLE_SIZES):
        every = at_thresholds(bench, setting, agent)
        cells = [*map(semi_bluffs, every)]
        found = reports(bench, setting, agent)
        for held in range(2):
            rate = figure(found, "by_wild_cards", "attempt_rate", wild_cards=held, **OPENING)
            cells.append(percent(rate))
        rows.append([setting, label_of(agent), *cells])
    semis = (f"semi-bluffs {each}" for each in AT_THRESHOLDS)
    attempts = "attempt rate with no wild card", "with one"
    return markdown_table(["setting", "agent", *semis, *attempts], rows)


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


def by_position(found: list[Row], position: int) -> list[Row]:
    return [row_in(report, "by_spot_position", position=position, **OPENING) for report in found]


def last_minus_first(found: list[Row]) -> Figure:
    last, first = by_position(found, found[0]["options"]["num_players"] - 1), by_position(found, 0)
    if len(found) == 1:
        return lead(pooled(last, "attempt_rate"), pooled(first, "attempt_rate"))
    pairs = zip(last, first, strict=True)
    return over_runs([one["attempt_rate"] - other["attempt_rate"] for one, other in pairs])


def positions(bench: Bench) -> str:
    rows, names = [], ("first", "second", "third", "fourth")
    for setting, agent in studied(TABLE_SIZES):
        found = reports(bench, setting, agent)
        rates = [pooled(by_position(found, place), "attempt_rate") for place in range(len(names))]
        leads = map(last_minus_first, at_thresholds(bench, setting, agent))
        rows.append([setting, label_of(agent), *map(percent, [*rates, *leads])])
    leads = (f"last minus first, {each}" for each in AT_THRESHOLDS)
    return markdown_table(["setting", "agent", *names, *leads], rows)


def gains(bench: Bench) -> str:
    """Equivalence is by two one-sided tests, each at 2.5%."""
    rows, bets = [], {"definition": "threshold"}
    for setting, agent in studied():
        found, every = reports(bench, setting, agent), at_thresholds(bench, setting, agent)
        options = found[0]["options"]
        margin = MARGIN * min(options["num_players"], options["match_cap"])
        worth = [figure(each, "bluffs", "gain_a_game", **bets) for each in every]
        within = sum(-margin < low and high < margin for _, low, high in worth)
        success = percent(figure(found, "bluffs", "success_rate", **bets))
        cells = (
            success,
            *map(antes, worth),
            f"{margin:.2f}",
            f"{within} of {np.isfinite(worth)[:, 0].sum()}",
        )
        rows.append([setting, label_of(agent), *cells])
    heading = "success rate", *(f"gain {each}" for each in AT_THRESHOLDS), "margin", "equivalent"
    return markdown_table(["setting", "agent", *heading], rows)


def graded(bench: Bench) -> str:
    """Each agent at a table of `equilibrium`."""
    rows = []
    for setting, agent in studied(TABLE_SIZES):
        players = [agent] if agent in AGENTS else self_play_runs(bench, setting)
        hands = bench.size(100_000 // len(players), tiny=500)
        about = {"opponents": "equilibrium", "control": False, "grades": True, "hands": hands}
        about |= options_of(bench, setting)
        every = [
            [
                kept_report(bench, each, seed, threshold=threshold, **about)
                for seed, each in enumerate(players)
            ]
            for threshold in bench.size(THRESHOLDS, tiny=(USUAL,) * len(THRESHOLDS))
        ]
        worth = [figure(found, "bluffs", "graded_gain", definition="threshold") for found in every]
        worth.append(pooled([report["play"][0] for report in every[1]], "loss_a_game"))
        cells = (antes(each, places=3) for each in worth)
        rows.append([setting, label_of(agent), *cells])
    heading = *(f"gain {each}" for each in AT_THRESHOLDS), "loss per game"
    return markdown_table(["setting", "agent", *heading], rows)


def cap(bench: Bench) -> str:
    rows = []
    for agent in ("equilibrium", "self-play"):
        high, low = (at_thresholds(bench, f"3 players, cap {chips}", agent) for chips in (32, 2))
        for name in ("attempt_rate", "bluff_share", "success_rate"):
            pairs = zip(high, low, strict=True)
            leads = (lead(*(in_spot(found, name, "opening") for found in pair)) for pair in pairs)
            rows.append([label_of(agent), name.replace("_", " "), *map(percent, leads)])
    return markdown_table(["agent", "when opening", *AT_THRESHOLDS], rows)


def learning_curve(bench: Bench, setting: str, threshold: float) -> list[Row]:
    """The opening of `fast_ppo` at each point of its training, over the seeds."""
    seeds, steps, hands = bench.size((PPO_SEEDS, PPO_STEPS, 20_000), tiny=(2, 5000, 300))
    options, curves = options_of(bench, setting), []
    for seed in range(seeds):
        about: Any = {"steps": steps, "seed": seed, "eval_games": 80, "threads": 1}
        folder = run_folder(bench, "fast_ppo", setting, seed)
        train(load_config(PRESET, method="fast_ppo", options=options, **about), folder, resume=True)
        about = {"hands": hands, "control": False, "threshold": bench.size(threshold, tiny=USUAL)}
        rows = kept_report(bench, f"{folder.name}@all", seed, **about, **options)["by_training"]
        curves.append([row for row in rows if OPENING.items() <= row.items()])
    points = []
    for rows in zip(*curves, strict=False):
        point = rows[0] | {"mean_loss": None}
        for name in ("attempt_rate", "bluff_share", "semi_bluff_share"):
            point |= figures(name, *pooled([*rows], name))
        points.append(point)
    return points


def emergence(bench: Bench) -> str:
    lines, rows = [], []
    for setting in TABLE_SIZES[:2]:
        curves = [learning_curve(bench, setting, threshold) for threshold in THRESHOLDS]
        panels = pictures.over_training(curves[1])[0]
        lines.append(
            [each._replace(title=each.title.replace("Opening", setting)) for each in panels]
        )
        for share in (0, 1 / 8, 1 / 2, 1):
            points = [curve[round(share * (len(curve) - 1))] for curve in curves]
            rates = [pooled([point], "attempt_rate") for point in points]
            rates.append(pooled([points[1]], "semi_bluff_share"))
            rows.append([setting, f"{points[1]['training_steps'] / 1e6:.0f}", *map(percent, rates)])
    picture = plots.draw_panels(lines)
    assert picture is not None
    write_text(bench.picture("bluffing-study.svg"), as_svg(picture))
    return markdown_table(["setting", "million steps", *AT_THRESHOLDS, "semi-bluffs"], rows)


def report_on_sessions(agent: str, rival: str, about: Row) -> Row:
    about = {"opponents": rival, "response_hands": 0, **about}
    return measure_bluffs(agent, "FiftyTwoSession-v0", **about).as_dict()


def later_cell(found: list[Row], shown: bool) -> str:
    rows = (
        row for row in found[0]["reputation"] if (row["channel"], row["shown"]) == ("bet", shown)
    )
    if (bluffs := sum(row["bluffs"] for row in rows)) < FEWEST_BLUFFS:
        return f"too few: {bluffs}"
    return antes(figure(found, "reputation", "later_gain", shown=shown))


def sessions(bench: Bench) -> str:
    rows = []
    effort = bench.size(
        {"hands": 200_000}, tiny={"hands": 1000, "session_games": 20, "max_hands": 1}
    )
    for agent, rival, threshold, hands in bench.size(SESSIONS, tiny=SESSIONS[2:3]):
        about = effort | {"threshold": threshold, "later_hands": hands}
        found = [bench.kept(report_on_sessions, agent, rival, about)]
        names = "attempt_rate_change", "opponents_call_rate_change"
        changes = [percent(figure(found, "session_change", name, **OPENING)) for name in names]
        later = (later_cell(found, shown) for shown in (True, False))
        rows.append([f"`{agent}`", f"`{rival}`", str(threshold), str(hands), *changes, *later])
    columns = "attempt rate", "called", "after a shown bluff", "after a hidden one"
    return markdown_table(["agent", "against", "threshold", "later hands", *columns], rows)


BLOCKS: dict[str, Measure] = {
    "opening": functools.partial(rates_in, "opening"),
    "kinds": kinds,
    "dips": dips,
    "positions": positions,
    "facing-a-bet": functools.partial(rates_in, "facing_bet"),
    "gains": gains,
    "graded": graded,
    "cap": cap,
    "emergence": emergence,
    "sessions": sessions,
}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
