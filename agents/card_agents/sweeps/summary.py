"""A sweep of runs as one table and one plot. Intervals are Student's, at 95%, over seeds."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.evaluation.report import unusual_settings
from card_agents.evaluation.result import Result, versions
from card_agents.files.formats import SWEEP
from card_agents.files.tables import TextTable, with_column, write_csv
from card_agents.files.writing import replacing
from card_agents.jobs.grids import shown
from card_agents.jobs.storage import write_json
from card_agents.runs.run import Run
from card_agents.stats.figures import with_interval
from card_agents.stats.heavy_tails import can_run_away
from card_agents.stats.intervals import over_seeds
from card_agents.sweeps.grid import GridPoint
from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    from matplotlib.figure import Figure

_FIGURES = {"win_rate": "share of games won", "mean_return": "mean return"}
_MOST_POINTS = 50


def figures(settings: Sequence[GridPoint], results: Mapping[str, Result]) -> dict[str, Any]:
    rows = []
    for setting in settings:
        own = [results[job.name] for job in setting.jobs]
        row = {"label": setting.label, "values": setting.values, "seeds": len(own)}
        row |= {"games": own[0].won.size, "first_deal": int(own[0].deals[0])}
        row["options"] = own[0].options
        for name in _FIGURES:
            scores = np.array([getattr(result, name) for result in own])
            row[name], row[f"{name}_interval"] = over_seeds(scores, is_share=name == "win_rate")
        if len(own) > 1 and len({result.win_rate for result in own}) == 1:
            # Seeds may tie by chance, as when none wins a game. That is no proof of their rate.
            row["win_rate_interval"] = own[0].summary()["win_rate_interval"]
        if any(result.heavy_tails for result in own):
            row["mean_return_interval"] = None
            row["median_return"] = float(np.median([result.returns for result in own]))
        row["runs"] = [
            {"run": job.name, "seed": job.config.seed} | {n: getattr(r, n) for n in _FIGURES}
            for job, r in zip(setting.jobs, own, strict=True)
        ]
        rows.append(row)
    about = {"game": own[0].game, "opponents": own[0].opponents, "versions": versions()}
    return {**SWEEP.label, **about, "settings": rows}


def table(whole: Mapping[str, Any]) -> TextTable:
    rows = [["setting", "games won (95% over seeds)", "mean return", "seeds", "games each"]]
    for each in whole["settings"]:
        won, paid = (
            with_interval(each, "win_rate", ".2%"),
            with_interval(each, "mean_return", ".3f"),
        )
        rows.append([each["label"], won, paid, str(each["seeds"]), f"{each['games']:,}"])
    options = [unusual_settings({"game": whole["game"], **each}) for each in whole["settings"]]
    return with_column(rows, "options", options)


def write(out: Path, settings: Sequence[GridPoint], whole: Mapping[str, Any]) -> None:
    rows = []
    for each in whole["settings"]:
        row: dict[str, Any] = {key: shown(value) for key, value in each["values"].items()}
        row |= {name: each[name] for name in ("seeds", "games", "first_deal")}
        for name in _FIGURES:
            low, high = each[f"{name}_interval"] or (None, None)
            row |= {name: each[name], f"{name}_low": low, f"{name}_high": high}
        row |= SWEEP.label | {"options": json.dumps(each["options"])}
        if "median_return" in each:
            row["median_return"] = each["median_return"]
        rows.append(row)
    write_csv(out / "results.csv", rows)
    write_json(out / "results.json", whole)
    with replacing(out / "curves.png") as draft:
        plot(out, settings).savefig(draft, dpi=150)


def plot(out: Path, settings: Sequence[GridPoint]) -> Figure:
    figure = Figure(figsize=(10, 4 + len(settings[:60]) / 8), layout="constrained")
    panels = dict(zip(_FIGURES, figure.subplots(1, 2), strict=True))
    for number, setting in enumerate(settings):
        curves = [Run(out / job.name).curve() for job in setting.jobs]
        colour, dashes = f"C{number % 10}", ("-", "--", ":", "-.")[number // 10 % 4]
        for name, panel in panels.items():
            steps, mean, low, high = mean_curve(curves, name).T
            (line,) = panel.plot(steps, mean, dashes, color=colour, marker=".", markersize=3)
            if name == "win_rate" or not can_run_away(setting.jobs[0].config.options.as_dict()):
                panel.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        line.set_label(setting.label)
    for name, panel in panels.items():
        panel.set(xlabel="steps", ylabel=_FIGURES[name])
        panel.grid(alpha=0.3)
    seeds, title = len(settings[0].jobs), settings[0].jobs[0].config.game.title
    spread = f"mean of {seeds} seeds, with 95% intervals" if seeds > 1 else "one seed"
    figure.suptitle(f"{title}, games played in training: {spread}")
    if len(settings) <= 40:  # Past that, lines look alike.
        for text in figure.legend(loc="outside lower center", ncols=2, frameon=False).get_texts():
            text.set_parse_math(False)
    return figure


def mean_curve(curves: Sequence[Sequence[Mapping[str, float]]], name: str) -> Array:
    """Rows of steps, mean, low and high, for the stretches in which every seed finished a game."""
    kept = [[row for row in curve if name in row] for curve in curves]
    last = max((row["steps"] for curve in kept for row in curve), default=1)
    stretches: dict[int, list[list[Mapping[str, float]]]] = {}
    for seed, curve in enumerate(kept):
        for row in curve:
            stretch = int(np.ceil(row["steps"] * _MOST_POINTS / last))
            stretches.setdefault(stretch, [[] for _ in kept])[seed].append(row)
    points = []
    for _, by_seed in sorted(stretches.items()):
        if all(by_seed):
            scores = [
                np.average([row[name] for row in rows], weights=[r.get("games", 1) for r in rows])
                for rows in by_seed
            ]
            mean, interval = over_seeds(np.array(scores), is_share=name == "win_rate")
            steps = max(rows[-1]["steps"] for rows in by_seed)
            points.append((steps, mean, *(interval or (mean, mean))))
    return np.array(points).reshape(-1, 4)
