"""Running the suite: it gathers the stored runs, a folder's own and new ones, and reports them."""

import dataclasses
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from card_agents.jobs.running import Place, attempt, traceback_of
from card_agents.jobs.stale import STALE
from card_agents.jobs.storage import MANIFEST, claimed, is_finished, read_json
from card_agents.suite import references, version_1
from card_agents.suite.jobs import SuiteJob
from card_agents.suite.methods import Algorithm, Method, methods_of
from card_agents.suite.own_tasks import code_of, read_own, with_scales
from card_agents.suite.references import REFERENCES, SuiteRun
from card_agents.suite.specs import SPLITS, STEPS, TEST, TaskSpec, find_tasks
from card_agents.suite.summary import Protocol, figures, renamed
from card_envs.errors import InputError
from card_envs.options import Flag, OneOf, Whole

USUAL_SEEDS = 5
_KINDS: dict[str, Any] = {
    "seeds": Whole(1, 100),
    "steps": Whole(1, 10**12),
    "split": OneOf(*SPLITS),
    "retrain": Flag(),
}


class Request(NamedTuple):
    """What one command asks of the suite. `run_suite` explains each part."""

    algorithms: Sequence[Algorithm]
    grid: Mapping[str, Any]
    tasks: Sequence[str]
    own_tasks: Any
    seeds: int
    steps: int
    split: str
    retrain: bool


def run_request(request: Request, out: Path, place: Place) -> dict[str, Any]:
    """Do the runs that are missing, and write the report. Gives what results.json holds."""
    from card_agents.suite import report  # It needs an extra, which must not fail after training.

    if version_1.is_in(out):
        with claimed(out):
            report.write(out, whole := version_1.figures_in(out), keeps_files=True)
        return whole

    checked = {key: kind.check(key, getattr(request, key)) for key, kind in _KINDS.items()}
    request, are_ours = request._replace(**checked), request.own_tasks is None
    methods = methods_of(request.algorithms, request.grid)
    for method in () if are_ours else methods:
        method.checked_code()  # Its module may register the game of a task.
    tasks = find_tasks(request.tasks, None if are_ours else read_own(request.own_tasks))
    runs = _stored(request, methods, tasks)
    jobs = _missing_jobs(request, methods, tasks, runs)
    labels = [name for name in REFERENCES if any(run.algorithm == name for run in runs)]
    labels += [method.label for method in methods if method.label not in labels]
    place = dataclasses.replace(place, sends_modules=True)
    kind = f"the suite's runs on the {request.split} deals"
    with claimed(out):
        tasks = with_scales(tasks, request.split, kind, out, place)
        results, errors = attempt(kind, jobs, out, place)
        _warn_of_runs_left_out(jobs, out)
        failures = []
        for job in jobs:
            if job.name in results:
                runs.append(job.finished(out / job.name, results[job.name]))
            else:
                about = {"algorithm": job.method.label, "task": job.task.name, "seed": job.seed}
                failures.append(about | {"traceback": traceback_of(errors[job.name])})
        protocol = Protocol(labels, tasks, request.steps, request.split, are_ours)
        names = {method.label: method.name for method in methods if method.name}
        whole = renamed(figures(protocol, runs, failures, _settings_tried(out)), names)
        report.write(out, whole)
    return whole


def _stored(
    request: Request, methods: Sequence[Method], tasks: Sequence[TaskSpec]
) -> list[SuiteRun]:
    retrained = {method.label for method in methods if request.retrain}
    if request.retrain and not retrained & set(REFERENCES):
        raise InputError("--retrain is for a reference algorithm: name one, as in --algorithm ppo")
    if (request.own_tasks, request.steps, request.split) == (None, STEPS, TEST):
        runs, names = references.stored_runs(), {task.name for task in tasks}
        return [run for run in runs if run.task in names and run.algorithm not in retrained]
    if not methods:
        raise InputError(
            f"runs are stored only for our own tasks, the test deals and {STEPS:,} steps, "
            "so name an --algorithm"
        )
    return []


def _missing_jobs(
    request: Request,
    methods: Sequence[Method],
    tasks: Sequence[TaskSpec],
    stored: Sequence[SuiteRun],
) -> list[SuiteJob]:
    """Seed by seed, so that an early stop leaves every task with a run."""
    known = {run[:3] for run in stored}
    missing = [
        (method, task, seed)
        for seed in range(request.seeds)
        for method in methods
        for task in tasks
        if (method.label, task.name, seed) not in known
    ]
    needed = {method.label: method for method, *_ in missing}
    code = {label: method.checked_code() for label, method in needed.items()}
    asked = request.steps, request.split
    return [
        SuiteJob(method, code[method.label] | code_of(task), task, *asked, seed)
        for method, task, seed in missing
    ]


def _settings_tried(out: Path) -> dict[str, int]:
    """How many each algorithm has finished a run with, also in earlier commands."""
    tried = defaultdict[str, set[str]](set)
    places = [out, *(out / STALE).glob("*")]
    for name, job in read_json(out / MANIFEST, "jobs")["jobs"].items():
        if "algorithm" in job and any(is_finished(place / name) for place in places):
            tried[job["algorithm"]].add(Method(job["algorithm"], job["settings"]).label)
    return {algorithm: len(labels) for algorithm, labels in tried.items()}


def _warn_of_runs_left_out(jobs: Sequence[SuiteJob], out: Path) -> None:
    asked = {out / job.name for job in jobs}
    if others := [run for run in out.glob("runs/*/*/*") if run not in asked and is_finished(run)]:
        warnings.warn(
            f"the results leave out {len(others)} of the finished runs in {out}. To include a run, "
            "name its algorithm, settings, task and seed again",
            stacklevel=1,
        )
