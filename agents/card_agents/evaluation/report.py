"""Evaluations side by side, as JSON, CSV and text."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from card_agents.agent.option_checks import non_defaults
from card_agents.evaluation.result import Result
from card_agents.files.formats import RESULT
from card_agents.files.tables import TextTable, flat_row, with_column, write_csv
from card_agents.files.writing import write_text
from card_agents.solvers.deals import solve_each
from card_agents.solvers.verdicts import known_verdicts
from card_agents.stats.figures import with_interval
from card_agents.stats.intervals import interquartile_mean
from card_envs.games import find_game

FEWEST_RUNS = 3  # For an interval over runs.


def summary(result: Result, solve_missing: bool = False) -> dict[str, Any]:
    """A result's figures. A solitaire's include its share of the deals known to be winnable."""
    game = find_game(result.game)
    if not game.solitaire:
        return result.summary()
    verdicts = known_verdicts(game, game.options(**result.options), result.deals).astype("U7")
    if solve_missing and (missing := np.flatnonzero(verdicts == "")).size:
        deals = tqdm(result.deals[missing].tolist(), "solving", leave=False, delay=1)
        verdicts[missing] = [
            each.verdict for each in solve_each(game.name, deals, **result.options)
        ]
    return result.summary() | result.share_of_winnable(verdicts)


def figures(
    results: Sequence[Result],
    cross_play: bool = False,
    seeds_by_config: Mapping[str, Sequence[int]] | None = None,
    solve_missing: bool = False,
) -> dict[str, Any]:
    """One result's summary, or several under `results` with what compares them.

    `seeds_by_config` has the places of the results that are runs of one config, by its label.
    """
    summaries = [summary(result, solve_missing) for result in results]
    if len(results) == 1:
        return summaries[0]
    whole: dict[str, Any] = {**RESULT.label, "results": summaries}
    if cross_play:
        size = math.isqrt(len(results))
        returns = np.array([result.mean_return for result in results]).reshape(size, size)
        names = [result.agent for result in results[::size]]
        return whole | {"cross_play": {"agents": names, "mean_return": returns.tolist()}}
    whole["leads"] = [result.against(results[0]) for result in results[1:]]
    if seeds_by_config:
        whole["interquartile_means"] = middles = [
            _over_runs(label, [summaries[place] for place in places])
            for label, places in seeds_by_config.items()
        ]
        if len(full := [each for each in middles if len(each["runs"]) >= FEWEST_RUNS]) == 1:
            whole["interquartile_mean"] = full[0]
    return whole


def _over_runs(config: str, summaries: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    middle: dict[str, Any] = {"config": config, "runs": [each["agent"] for each in summaries]}
    for name in ("win_rate", "mean_return"):
        scores = np.array([each[name] for each in summaries])
        middle[name], interval = interquartile_mean(scores)
        if interval and name == "win_rate":
            interval = max(interval[0], 0.0), min(interval[1], 1.0)
        is_wild = name == "mean_return" and any(each["heavy_tails"] for each in summaries)
        middle[f"{name}_interval"] = None if is_wild or len(scores) < FEWEST_RUNS else interval
    return middle


def write(path: Path, whole: Mapping[str, Any], results: Sequence[Result]) -> None:
    """A CSV file gets a row for each result. A JSON file also gets each deal's outcome."""
    if path.suffix.lower() == ".csv":
        middles = {
            run: {f"interquartile_mean_{name}": value for name, value in middle.items()}
            for middle in whole.get("interquartile_means", ())
            for run in middle["runs"]
        }
        summaries = whole.get("results", [whole])
        write_csv(path, [flat_row(each | middles.get(each["agent"], {})) for each in summaries])
        return
    by_deal = [{"won": r.won.astype(int).tolist(), "returns": r.returns.tolist()} for r in results]
    for outcomes, result in zip(by_deal, results, strict=True):
        if result.luck is not None:
            outcomes["luck"] = result.luck.tolist()
    write_text(path, json.dumps({**whole, "by_deal": by_deal}) + "\n")


def tables(whole: Mapping[str, Any]) -> list[TextTable]:
    summaries = whole.get("results", [whole])
    found = [_results_table(summaries)]
    if "leads" in whole:
        heading = [f"lead over {summaries[0]['agent']}", "games won (paired)", "mean return"]
        leads = [heading] + [_both(each, each["agent"], "_lead") for each in whole["leads"]]
        found.append(_with_aivat(leads, whole["leads"], "aivat_return_lead"))
    if middles := whole.get("interquartile_means"):
        heading = ["interquartile mean", "games won (95%)", "mean return", "runs"]
        found.append([heading] + [[*_both(m, m["config"]), str(len(m["runs"]))] for m in middles])
    if "cross_play" in whole:
        names, returns = whole["cross_play"]["agents"], whole["cross_play"]["mean_return"]
        rows = [[n, *(f"{v:+.3f}" for v in row)] for n, row in zip(names, returns, strict=True)]
        found.append([["mean return against", *names], *rows])
    return found


def _both(figures: Mapping[str, Any], label: str, ending: str = "") -> list[str]:
    won, returns = f"win_rate{ending}", f"mean_return{ending}"
    return [label, with_interval(figures, won, ".2%"), with_interval(figures, returns, "z.3f")]


def _results_table(summaries: Sequence[Mapping[str, Any]]) -> TextTable:
    last = "against" if summaries[0]["opponents"] else "of winnable"
    table = [["agent", "games won (95%)", "mean return", "games", "steps", "truncated", last]]
    for each in summaries:
        counts = [
            f"{each['games']:,}",
            f"{each['mean_steps']:.1f}",
            f"{each['truncated_share']:.1%}",
        ]
        opponents = ", ".join(dict.fromkeys(each["opponents"]))
        winnable = with_interval(each, "winnable_won", ".1%")
        table.append([*_both(each, each["agent"]), *counts, opponents or winnable])
    table = _with_aivat(table, summaries, "aivat_return")
    for whose, heading in (("", "unclear replies"), ("opponents_", "opponents' unclear replies")):
        table = with_column(table, heading, [_unclear(each, whose) for each in summaries])
    return with_column(table, "options", [unusual_settings(each) for each in summaries])


def _unclear(figures: Mapping[str, Any], whose: str) -> str:
    decisions = figures.get(f"{whose}text_decisions")
    return f"{figures[f'{whose}unclear_share']:.1%} of {decisions:,}" if decisions else ""


def _with_aivat(table: TextTable, rows: Sequence[Mapping[str, Any]], name: str) -> TextTable:
    cells = [with_interval(row, name, "z.3f") if name in row else "" for row in rows]
    return with_column(table, "mean return by AIVAT", cells)


def why_no_interval(summaries: Sequence[Mapping[str, Any]]) -> str:
    """A line for each reason why a mean return has no interval."""
    few = "No interval: there are too few deals. Give more --games.\n"
    wild = "No interval: a few huge games may decide the mean (heavy tails).\n"
    lacking = [each for each in summaries if each["mean_return_interval"] is None]
    return "".join(dict.fromkeys(wild if each["heavy_tails"] else few for each in lacking))


def unusual_settings(figures: Mapping[str, Any]) -> str:
    """A result's options that are not the defaults, and its loop guard if that is not."""
    unusual = [non_defaults(find_game(figures["game"]).options(**figures["options"]))]
    if figures.get("loop_guard") == (figures.get("agent") == "random"):
        unusual.append(f"loop_guard={figures['loop_guard']}")
    return ", ".join(filter(None, unusual))
