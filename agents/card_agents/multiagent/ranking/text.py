"""A ranking's summary in words and tables, for the terminal and the page."""

from collections.abc import Mapping
from typing import Any

from card_agents.agent.option_checks import non_defaults
from card_agents.files.tables import TextTable, plain_table
from card_agents.stats.figures import MISSING, with_interval
from card_envs.games import find_game
from card_envs.scene import counted

Summary = Mapping[str, Any]
_MOST_CYCLES = 5
_MOST_COLUMNS = 10  # Of a table of payoffs in a terminal.
_HUGE = 10**5


def printable(name: str) -> str:
    """A name without the codes that a terminal would obey, or that a picture cannot hold."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)


def _figure(value: float, interval: Any = None) -> str:
    style = "z.3f" if abs(value) < _HUGE else ".2e"
    return with_interval({"value": value, "value_interval": interval}, "value", style)


def setting_line(whole: Summary) -> str:
    game = find_game(whole["game"])
    options = non_defaults(game.options(**whole["options"]))
    return (
        f"{game.title}{f' with {options}' if options else ''}: {counted(whole['games'], 'game')} "
        f"for each pair, on {counted(whole['deals'], 'deal')} from deal {whole['first_deal']}."
    )


def ranking_table(whole: Summary) -> TextTable:
    rows = [["", "agent", "rating (95%)", "Nash weight"]]
    for place, row in enumerate(whole["ranking"], 1):
        rating = _figure(row["rating"], row["rating_interval"])
        rows.append([str(place), printable(row["agent"]), rating, f"{row['nash_weight']:.0%}"])
    return rows


def payoff_table(whole: Summary, with_intervals: bool) -> TextTable:
    """A column's heading is the opponent's place in the ranking."""
    table = whole["payoffs"]
    places = range(len(table["agents"]))

    def cell(one: int, other: int) -> str:
        if one == other:
            return MISSING
        interval = table["payoff_interval"][one][other] if with_intervals else None
        is_clear = table["beats"][one][other] or table["beats"][other][one]
        return _figure(table["payoff"][one][other], interval) + ("*" if is_clear else "")

    rows = [["", "payoff against", *(str(place + 1) for place in places)]]
    for one, name in enumerate(table["agents"]):
        rows.append([str(one + 1), printable(name), *(cell(one, other) for other in places)])
    return rows


def cycle_lines(whole: Summary) -> list[str]:
    """Such as `a beats b by 0.100, b beats c by 0.200, c beats a by 0.300`."""
    names, payoffs = whole["payoffs"]["agents"], whole["payoffs"]["payoff"]

    def win(one: str, other: str) -> str:
        payoff = payoffs[names.index(one)][names.index(other)]
        return f"{printable(one)} beats {printable(other)} by {_figure(payoff)}"

    cycles = whole["cycles"]
    lines = [", ".join(map(win, each, [*each[1:], each[0]])) for each in cycles[:_MOST_CYCLES]]
    if (more := len(cycles) - len(lines)) > 0:
        agents = len({name for cycle in cycles for name in cycle})
        lines.append(
            f"and {more} more, which the JSON lists. In all, {agents} agents are in a cycle"
        )
    return lines


def no_cycle_line(whole: Summary) -> str:
    if any(None in row for row in whole["payoffs"]["payoff_interval"]):
        return "No cycle was found, but a payoff without an interval cannot show one."
    return "No cycle is larger than chance."


def as_text(whole: Summary) -> str:
    blocks = [setting_line(whole), plain_table(ranking_table(whole))]
    if len(whole["ranking"]) <= _MOST_COLUMNS:
        table = plain_table(payoff_table(whole, with_intervals=False))
        blocks.append(table + "\n* larger than chance" * any(map(any, whole["payoffs"]["beats"])))
    cycles = "".join(f"\n  {line}" for line in cycle_lines(whole))
    blocks.append(
        f"Cycles that are larger than chance:{cycles}" if cycles else no_cycle_line(whole)
    )
    return "\n\n".join([*blocks, *map(printable, whole["notes"])])
