"""All the figures of a run of the suite, ready for JSON."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from card_agents.evaluation.result import versions
from card_agents.files.formats import SUITE
from card_agents.stats.intervals import Rows, interquartile_mean, over_seeds
from card_agents.suite import aggregates, references
from card_agents.suite.curves import area_under, point_at, points_of
from card_agents.suite.references import SuiteRun
from card_agents.suite.specs import FIRST_DEALS, TRACKS, VERSION, TaskSpec
from card_envs.compiled import Array

ALL = "all"
MEASURES = "score", "score_at_a_tenth", "area"
_THRESHOLDS = 101
Matrices = Mapping[str, Mapping[str, Array]]  # [seeds, tasks], by group of tasks and algorithm.


class Protocol(NamedTuple):
    """What the runs of one report were asked to do."""

    algorithms: Sequence[str]
    tasks: Sequence[TaskSpec]
    steps: int
    split: str
    has_our_tasks: bool = True


def figures(
    protocol: Protocol, runs: Sequence[SuiteRun], failures: Rows, tried: Mapping[str, int]
) -> dict[str, Any]:
    names, tasks = protocol.algorithms, protocol.tasks
    scored = [
        _scored(run, task, protocol.steps)
        for name, task in itertools.product(names, tasks)
        for run in sorted(
            (run for run in runs if run[:2] == (name, task.name)), key=lambda r: r.seed
        )
    ]
    matrices = {measure: _matrices(protocol, scored, failures, measure) for measure in MEASURES}
    stored = {run.algorithm for run in runs if run.stored}
    return {
        **SUITE.label,
        "suite_version": VERSION,
        "steps": protocol.steps,
        "split": protocol.split,
        "own_tasks": not protocol.has_our_tasks,
        "versions": versions(),
        "algorithms": list(names),
        "names": {},
        "settings_tried": dict(tried),
        "stored": {n: count for n, count in references.settings_tried().items() if n in stored},
        "tasks": [_about(task, protocol.split) for task in tasks],
        "runs": scored,
        "failures": failures,
        "by_task": _by_task(scored),
        "interquartile_means": _interquartile_means(matrices),
        "improvements": _improvements(matrices["score"], stored if set(names) - stored else set()),
        "profiles": _profiles(matrices["score"], [run["score"] for run in scored]),
    }


def renamed(whole: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """The figures under the names that the user has given to some labels."""

    def name_of(label: str) -> str:
        return names.get(label, label)

    def named(row: dict[str, Any]) -> dict[str, Any]:
        return row | {key: name_of(row[key]) for key in ("algorithm", "over") if key in row}

    lists = "runs", "failures", "by_task", "interquartile_means", "improvements", "profiles"
    return {
        **whole,
        **{key: [named(row) for row in whole[key]] for key in lists},
        "algorithms": [name_of(label) for label in whole["algorithms"]],
        "stored": {name_of(label): count for label, count in whole["stored"].items()},
        "names": {name: label for label, name in names.items()},
    }


def _about(task: TaskSpec, split: str) -> dict[str, Any]:
    lists = {"opponents": list(task.opponents), "hide": list(task.hide)}
    options = {k: list(v) if isinstance(v, tuple) else v for k, v in task.options.items()}
    own = task._asdict() | lists | {"options": options}
    return {"id": task.id, **own, "first_deal": FIRST_DEALS[split]}


def _scored(run: SuiteRun, task: TaskSpec, budget: int) -> dict[str, Any]:
    curve = [
        {"steps": point, "score": task.score(outcome), "steps_spent": spent}
        for point, outcome, spent in run.curve
    ]
    scores = {int(each["steps"]): each["score"] for each in curve}
    measures = {
        "score": task.score(run.outcome),
        "score_at_a_tenth": scores.get(point_at(10, budget)),
        "area": area_under(scores, points_of(task, budget)),
    }
    return run._asdict() | measures | {"curve": curve}


def _groups(tasks: Sequence[TaskSpec]) -> dict[str, list[str]]:
    """All the tasks, and each track's if there are several."""
    tracks = {track: [task.name for task in tasks if task.track == track] for track in TRACKS}
    tracks = {track: names for track, names in tracks.items() if names}
    return {ALL: [task.name for task in tasks]} | (tracks if len(tracks) > 1 else {})


def _matrices(protocol: Protocol, runs: Rows, failures: Rows, measure: str) -> Matrices:
    """Of the algorithms that lack no figure. To leave out a failed run would flatter the rest."""
    cells: dict[tuple[str, str], list[float | None]] = {}
    for run in [*runs, *failures]:
        cells.setdefault((run["algorithm"], run["task"]), []).append(run.get(measure))
    found: dict[str, dict[str, Array]] = {}
    for (group, tasks), name in itertools.product(
        _groups(protocol.tasks).items(), protocol.algorithms
    ):
        columns = [cells.get((name, task), [None]) for task in tasks]
        if len({*map(len, columns)}) == 1 and not any(None in column for column in columns):
            found.setdefault(group, {})[name] = np.array(columns).T
    return found


def _by_task(runs: Rows) -> Rows:
    rows = []
    for (name, task), group in itertools.groupby(runs, lambda run: (run["algorithm"], run["task"])):
        own = list(group)
        row = {"algorithm": name, "task": task, "seeds": len(own)}
        for figure in (*MEASURES, "mean_return", "win_rate", "exploitability"):
            row |= _over_seeds(figure, [run[figure] for run in own])
        curves = [{point["steps"]: point["score"] for point in run["curve"]} for run in own]
        shared = [steps for steps in curves[0] if all(steps in curve for curve in curves)]
        points = [{"steps": at} | _over_seeds("score", [c[at] for c in curves]) for at in shared]
        rows.append(row | {"curve": points})
    return rows


def _over_seeds(label: str, values: Sequence[float | None]) -> dict[str, Any]:
    if None in values:
        return _named(label, (None, None))
    return _named(label, over_seeds(np.array(values), label == "win_rate"))


def _named(label: str, estimate: aggregates.Estimate) -> dict[str, Any]:
    figure, interval = estimate
    return {label: figure, f"{label}_interval": interval and list(interval)}


def _interquartile_means(matrices: Mapping[str, Matrices]) -> Rows:
    rows = []
    for group, by_name in matrices["score"].items():
        for name in by_name:
            row = {"tasks": group, "algorithm": name}
            for measure in MEASURES:
                own = matrices[measure].get(group, {}).get(name)
                row |= _named(measure, (None, None) if own is None else interquartile_mean(own))
            rows.append(row)
    return rows


def _improvements(matrices: Matrices, not_with_each_other: set[str]) -> Rows:
    """Each algorithm over those before it, so a user's over the references."""
    return [
        {"tasks": group, "algorithm": name, "over": other}
        | _named("probability", aggregates.probability_of_improvement(scores, others))
        for group, by_name in matrices.items()
        for (other, others), (name, scores) in itertools.combinations(by_name.items(), 2)
        if not {name, other} <= not_with_each_other
    ]


def _profiles(matrices: Matrices, scores: Sequence[float]) -> Rows:
    # One run far below a blind policy must not squeeze the rest of the plot.
    low, high = max(min([0, *scores]), -1), max([1, *scores])
    thresholds = np.linspace(low - 0.02, high + 0.02, _THRESHOLDS)
    return [
        {"tasks": group, "algorithm": name, "thresholds": thresholds.tolist()}
        | _named("share", aggregates.performance_profile(own, thresholds))
        for group, by_name in matrices.items()
        for name, own in by_name.items()
    ]
