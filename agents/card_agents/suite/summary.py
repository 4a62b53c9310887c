"""All the figures of a run of the suite, ready for JSON."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from card_agents.evaluation.result import versions
from card_agents.files.formats import SUITE
from card_agents.stats.intervals import Rows, interquartile_mean, over_seeds
from card_agents.suite import aggregates
from card_agents.suite.references import REFERENCES, SuiteRun
from card_agents.suite.tasks import FIRST_DEAL, TRACKS, VERSION, Request, TaskSpec
from card_envs.compiled import Array

ALL = "all"
_THRESHOLDS = 101


def figures(request: Request, runs: Sequence[SuiteRun], failures: Rows) -> dict[str, Any]:
    present = {run.algorithm for run in runs} | set(request.algorithms)
    names = [n for n in dict.fromkeys([*REFERENCES, *request.algorithms]) if n in present]
    scored = [
        _scored(run, task, request.steps)
        for name, task in itertools.product(names, request.tasks)
        for run in sorted(run for run in runs if (run.algorithm, run.task) == (name, task.name))
    ]
    matrices = {
        group: _matrices(names, tasks, scored, failures)
        for group, tasks in _groups(request.tasks).items()
    }
    return {
        **SUITE.label,
        "suite_version": VERSION,
        "steps": request.steps,
        "versions": versions("scipy"),
        "algorithms": names,
        "tasks": [_about(task) for task in request.tasks],
        "runs": scored,
        "failures": failures,
        "by_task": _by_task(scored),
        "interquartile_means": _interquartile_means(matrices),
        "improvements": _improvements(matrices),
        "profiles": _profiles(matrices, [run["score"] for run in scored]),
    }


def _about(task: TaskSpec) -> dict[str, Any]:
    return {"id": task.id, **task._asdict(), "first_deal": FIRST_DEAL}


def _scored(run: SuiteRun, task: TaskSpec, steps: int) -> dict[str, Any]:
    marks = {"score": task.score(run.mean_return), "overspent": run.steps_spent > steps}
    return run._asdict() | marks


def _groups(tasks: Sequence[TaskSpec]) -> dict[str, list[str]]:
    """All the tasks, and each track's if there are both."""
    tracks = {track: [task.name for task in tasks if task.track == track] for track in TRACKS}
    return {ALL: [task.name for task in tasks]} | (tracks if all(tracks.values()) else {})


def _matrices(
    names: Sequence[str], tasks: Sequence[str], runs: Rows, failures: Rows
) -> dict[str, Array]:
    """Of the algorithms that lack no run. To leave out a failed run would flatter the rest."""
    failed = {each["algorithm"] for each in failures if each["task"] in tasks}

    def scores(name: str, task: str) -> list[float]:
        return [run["score"] for run in runs if (run["algorithm"], run["task"]) == (name, task)]

    return {n: np.array([scores(n, task) for task in tasks]).T for n in names if n not in failed}


def _by_task(runs: Rows) -> Rows:
    rows = []
    for (name, task), group in itertools.groupby(runs, lambda run: (run["algorithm"], run["task"])):
        own = list(group)
        row = {"algorithm": name, "task": task, "seeds": len(own)}
        for figure in ("score", "mean_return", "win_rate"):
            values = np.array([run[figure] for run in own])
            row[figure], row[f"{figure}_interval"] = over_seeds(values, figure == "win_rate")
        rows.append(row | {"overspent": any(run["overspent"] for run in own)})
    return rows


def _named(label: str, estimate: aggregates.Estimate) -> dict[str, Any]:
    return {label: estimate[0], f"{label}_interval": estimate[1]}


def _interquartile_means(matrices: Mapping[str, Mapping[str, Array]]) -> Rows:
    return [
        {"tasks": group, "algorithm": name} | _named("score", interquartile_mean(scores))
        for group, by_name in matrices.items()
        for name, scores in by_name.items()
    ]


def _improvements(matrices: Mapping[str, Mapping[str, Array]]) -> Rows:
    """Each algorithm over those before it, so a user's over the references."""
    return [
        {"tasks": group, "algorithm": name, "over": other}
        | _named("probability", aggregates.probability_of_improvement(scores, others))
        for group, by_name in matrices.items()
        for (other, others), (name, scores) in itertools.combinations(by_name.items(), 2)
    ]


def _profiles(matrices: Mapping[str, Mapping[str, Array]], scores: Sequence[float]) -> Rows:
    # One run far below random play must not squeeze the rest of the plot.
    low, high = max(min([0, *scores]), -1), max([1, *scores])
    thresholds = np.linspace(low - 0.02, high + 0.02, _THRESHOLDS)
    return [
        {"tasks": group, "algorithm": name, "thresholds": thresholds.tolist()}
        | _named("share", aggregates.performance_profile(own, thresholds))
        for group, by_name in matrices.items()
        for name, own in by_name.items()
    ]
