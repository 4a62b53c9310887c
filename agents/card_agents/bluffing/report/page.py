"""A report as one HTML page that needs no other file."""

from collections.abc import Iterator

from card_agents.bluffing.definitions import REFERENCE_SHARE
from card_agents.bluffing.report import pictures, plots, spot_sections, text
from card_agents.bluffing.report.findings import Findings
from card_agents.bluffing.report.markup import HEAD, folded, picture, table, tag
from card_agents.files.tables import with_column

_CHANNELS = {
    "bet": "a bet or a raise",
    "stay": "a stay that a later player has yet to answer",
    "draw": "standing pat, or drawing fewer cards than the best discard has",
}
_SPLITS = {"equity": "hand strength", "pot": "pot", "position": "position", "seat": "seat"}


def _whether(report: Findings) -> Iterator[str]:
    about = report.about
    yield tag("h2", "Does it bluff?")
    if about["channels"]:
        yield table(text.cells_of(report.tables["bluffs"], text.BLUFFS))
        moves = "; ".join(f"{channel}: {_CHANNELS[channel]}" for channel in about["channels"])
        if "draw" in about["channels"] and (margin := about.get("draw_margin")):
            moves += f", if that gives up more than {margin:g} of equity"
        yield tag(
            "p",
            f"A bluff is an aggressive move with a weak hand ({moves}). By the threshold, a hand "
            f"is weak if its equity against one opponent is below {about['threshold']:g}. By the "
            f"reference, it is weak if it has less equity than {1 - REFERENCE_SHARE:.0%} of the "
            f"hands with which {about['reference']} makes that move in that spot. A chance is a "
            "decision in which a bluff is legal. A bluff succeeds if it ends with the pot taken "
            "and no card shown. These rates pool all spots.",
        )
    else:
        yield tag("p", "These rules leave no room for a bluff.")
    yield from (tag("p", line) for line in text.room_lines(report))


def _gain(report: Findings) -> Iterator[str]:
    yield tag("h2", "Does it pay?")
    for rows in filter(None, (report.tables["bluffs"], report.tables.get("by_spot"))):
        verdicts = [*map(text.verdict, rows)]
        yield table(with_column(text.cells_of(rows, text.GAINS), "verdict", verdicts))
    yield tag(
        "p",
        "The control is the same agent on the same deals, with the passive move for each bluff of "
        "that channel and definition. The gain is in antes for each game that had such a bluff. It "
        "counts at the game's first one, and runs to the end of that game. An interval that holds "
        "zero does not show that bluffs have no effect: any value within it fits these games.",
    )


def _when(report: Findings) -> Iterator[str]:
    yield tag("h2", "When?")
    if rows := report.tables["aggression"]:
        caption = "How often it is aggressive where it could be, with weak hands and strong."
        yield picture(pictures.aggression(rows, report.about["threshold"]), caption)
    for split, name in _SPLITS.items():
        if rows := report.tables[f"by_{split}"]:
            yield tag("h3", f"By {name}")
            yield picture(pictures.by_level(rows, split), f"Bluffs by {name}, in all spots.")
            yield folded(
                "The figures", text.cells_of(rows, text.BLUFFS), text.cells_of(rows, text.GAINS)
            )


def _distance(report: Findings) -> Iterator[str]:
    yield tag("h2", "How far is it from right?")
    if rows := report.tables["exploitability"]:
        yield table(text.exploitability_cells(rows))
        yield tag(
            "p",
            "Exploitability is what one player can win from a table of this agent's copies. It is "
            "0 at an equilibrium. Only the agent equilibrium has an exact figure, within a model. "
            "A lower bound is what a trained response did win with real cards: the true "
            "figure can be much larger, and a bound at or below 0 shows nothing.",
        )
    else:
        yield tag("p", "No best response was trained.")
    if report.about["options"]["num_players"] > 2:
        yield tag(
            "p",
            "With more than two players, an equilibrium guards against one deviating player only. "
            "If several deviate, one who keeps to it can lose.",
        )
    if reason := report.about["why_not_exact"]:
        yield tag("p", f"There is no exact figure here: {reason}.")
    if rows := report.tables["training"]:
        yield picture(plots.training(rows), "Exploitability over training.")


def _setting(report: Findings) -> str:
    about = report.about
    options = ", ".join(
        f"{name}={' '.join(value) or 'none' if isinstance(value, list) else value}"
        for name, value in about["options"].items()
    )
    source = f"Deals from {about['first_deal']}, each with the agent in every seat"
    source = f"{source}; seed {about['seed']}" if about["first_deal"] else "From saved games"
    return (
        f"Fifty-Two with {options}. {source}. Brackets and bars are intervals. "
        f"In the plots, a point with fewer than {text.FEW} cases is pale."
    )


def build_page(report: Findings) -> str:
    title = f"Bluffs of {report.about['agent']}"
    parts = [
        *(HEAD, tag("title", title), tag("h1", title)),
        *([tag("mark", text.fault_line(report))] if report.fault else []),
        tag("p", text.play_line(report)),
        tag("small", _setting(report)),
        *(tag("p", line) for line in text.caveats(report)),
        *_whether(report),
        *spot_sections.spots(report),
        *([*_when(report), *_gain(report)] if report.about["channels"] else []),
        *spot_sections.session(report),
        *spot_sections.every_seat(report),
        *_distance(report),
    ]
    return "\n".join(parts) + "\n</html>\n"
