"""A report as one HTML page that needs no other file. All text passes through `_tag`."""

import base64
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from card_agents.bluffing import plots, summary
from card_agents.bluffing.definitions import REFERENCE_SHARE
from card_agents.bluffing.findings import Findings
from card_agents.storage import BLUFF_REPORT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="format-version" content="{BLUFF_REPORT.version}">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }}
h2 {{ margin-top: 2.2rem; border-bottom: 1px solid #ccc; }}
img {{ width: 100%; }}
div {{ overflow-x: auto; margin: 1rem 0; }}
table {{ border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .25rem 1.2rem .25rem 0; text-align: left; white-space: nowrap;
  border-bottom: 1px solid #e5e5e5; }}
small {{ display: block; color: #555; margin: .4rem 0; }}
mark {{ display: block; padding: .5rem; }}
summary {{ cursor: pointer; color: #1f5f99; }}
</style>"""
_CHANNELS = {
    "bet": "a bet or a raise",
    "stay": "a stay that a later player has yet to answer",
    "draw": "standing pat, or drawing fewer cards than the best discard has",
}
_SPLITS = {
    "equity": "By hand strength",
    "pot": "By pot, in antes",
    "position": "By position, from 0 on the dealer's left",
    "seat": "By seat",
}


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(cells: summary.Cells) -> str:
    rows = [[_tag("td" if place else "th", c) for c in row] for place, row in enumerate(cells)]
    return f"<div><table>{''.join('<tr>' + ''.join(row) + '</tr>' for row in rows)}</table></div>"


def _picture(figure: "Figure", meaning: str) -> str:
    data = base64.b64encode(plots.as_svg(figure).encode()).decode()
    return f'<img alt="{escape(meaning)}" src="data:image/svg+xml;base64,{data}">'


def _whether(report: Findings) -> Iterator[str]:
    about = report.about
    yield _tag("h2", "Does it bluff?")
    if about["channels"]:
        yield _table(summary.rate_cells(report.tables["bluffs"]))
        moves = "; ".join(f"{channel}: {_CHANNELS[channel]}" for channel in about["channels"])
        yield _tag(
            "p",
            f"A bluff is an aggressive move with a weak hand ({moves}). By the threshold, a hand "
            f"is weak if its equity against one opponent is below {about['threshold']:g}. By the "
            f"reference, it is weak if it has less equity than {1 - REFERENCE_SHARE:.0%} of the "
            f"hands with which {about['reference']} makes that move in that spot. A chance is a "
            "decision in which a bluff is legal. A bluff succeeds if it ends with the pot taken "
            "and no card shown.",
        )
    else:
        yield _tag("p", "These rules leave no room for a bluff.")
    yield from (_tag("p", line) for line in summary.room_lines(report))


def _gain(report: Findings) -> Iterator[str]:
    rows = report.tables["bluffs"]
    yield _tag("h2", "Does it pay?")
    cells = summary.gain_cells(rows)
    verdicts = ["verdict", *map(summary.verdict, rows)]
    yield _table([[*row, verdict] for row, verdict in zip(cells, verdicts, strict=True)])
    yield _tag(
        "p",
        "The control is the same agent on the same deals, with the passive move for each bluff of "
        "that channel and definition. The gain is in antes for each game that had such a bluff, "
        "and counts at the game's first one.",
    )


def _when(report: Findings) -> Iterator[str]:
    yield _tag("h2", "When?")
    if rows := report.tables["aggression"]:
        figure = plots.aggression(rows, report.about["threshold"])
        yield _picture(figure, "How often it is aggressive, by the hand's equity")
    for split, title in _SPLITS.items():
        if rows := report.tables[f"by_{split}"]:
            yield _tag("h3", title)
            yield _picture(plots.by_level(rows, split), f"Rates and gains. {title}")
            tables = (
                _table(summary.rate_cells(rows, split)),
                _table(summary.gain_cells(rows, split)),
            )
            yield f"<details>{_tag('summary', 'The figures')}{''.join(tables)}</details>"


def _distance(report: Findings) -> Iterator[str]:
    yield _tag("h2", "How far is it from right?")
    if rows := report.tables["exploitability"]:
        yield _table(summary.exploitability_cells(rows))
        yield _tag(
            "p",
            "Exploitability is what one player can win from a table of this agent's copies. It is "
            "0 at an equilibrium. A lower bound is what a trained response did win: the true "
            "figure can be much larger, and a bound at or below 0 shows nothing.",
        )
    else:
        yield _tag("p", "No best response was trained.")
    if reason := report.about["why_not_exact"]:
        yield _tag("p", f"There is no exact figure here: {reason}.")
    if rows := report.tables["training"]:
        yield _picture(plots.training(rows), "Exploitability over training")


def build_page(report: Findings) -> str:
    about, title = report.about, f"Bluffs of {report.about['agent']}"
    doubt = report.tables["play"][0].get("heavy_tails")
    options = ", ".join(
        f"{name}={' '.join(value) or 'none' if isinstance(value, list) else value}"
        for name, value in about["options"].items()
    )
    parts = [
        *(_HEAD, _tag("title", title), _tag("h1", title)),
        *([_tag("mark", f"Incomplete: {report.fault}.")] if report.fault else []),
        *([_tag("mark", f"Beware: {doubt}.")] if doubt else []),
        _tag("p", summary.play_line(report)),
        _tag(
            "small",
            f"Fifty-Two with {options}. Deals from {about['first_deal']}, each with the agent in "
            f"every seat; seed {about['seed']}. Brackets and bars are 95% intervals over deals.",
        ),
        *_whether(report),
        *([*_when(report), *_gain(report)] if about["channels"] else []),
        *_distance(report),
    ]
    return "\n".join(parts) + "\n</html>\n"
