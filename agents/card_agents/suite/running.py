"""Running the suite: it gathers the stored runs, a folder's own and new ones, and reports them."""

import os
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from card_agents.evaluation.protocol import plan
from card_agents.jobs.running import Place, attempt, complete, traceback_of
from card_agents.jobs.stale import STALE
from card_agents.jobs.storage import MANIFEST, claimed, is_finished, read_json
from card_agents.jobs.user_code import UserCode
from card_agents.suite import references
from card_agents.suite.anchors import plain_agents
from card_agents.suite.jobs import AnchorJob, SuiteJob
from card_agents.suite.methods import Algorithm, Method, methods_of
from card_agents.suite.references import REFERENCES, SuiteRun
from card_agents.suite.specs import SPLITS, STEPS, TEST, TaskSpec, find_tasks, read_tasks
from card_agents.suite.summary import Protocol, figures
from card_envs.errors import InputError, InputTypeError
from card_envs.options import Flag, OneOf, Whole

SEEDS, USUAL_SEEDS = Whole(1, 100), 5
BUDGET = Whole(1, 10**12)
_CPUS = Whole(1, 1024, or_none=True)
_KIND_OF_VERSION_1 = "the suite's runs"


def run_suite(
    algorithms: Algorithm | Sequence[Algorithm],
    out: str | os.PathLike[str],
    *,
    tasks: str | Sequence[str] = (),
    own_tasks: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    seeds: int = USUAL_SEEDS,
    steps: int = STEPS,
    split: str = TEST,
    settings: Mapping[str, Any] | None = None,
    retrain: bool = False,
    cpus: int | None = None,
    address: str | None = None,
) -> dict[str, Any]:
    """Train learning algorithms on the suite's tasks, and write the tables and plots of a paper.

    This is `card-envs suite` as a function. It needs the extra `analysis`.

    Args:
        algorithms: One or a list. Each is a function `train(task, seed, **settings)`, its name as
            `"module:function"`, or a reference algorithm's name. A name may hold settings, as in
            `"fast_ppo,width=64"`. The runs of a function that is in no module are never reused.
        out: The folder for the results. Give the same folder again to go on after a stop.
        tasks: The names of tasks or tracks. By default all tasks are run.
        own_tasks: Your own tasks in place of ours: a TOML file, or a dict with the same tables.
        seeds: How many runs each task gets.
        steps: The budget of a run.
        split: Whose deals score the runs: `"test"` or `"tune"`.
        settings: Keyword arguments for every algorithm. A list is a grid: each value is tried.
        retrain: Whether to train the named reference algorithms, and ignore their stored runs.
        cpus: Train on a new Ray instance with so many cores. By default all runs are done in
            this process.
        address: Train on the Ray cluster whose head is at this `HOST:PORT`.

    Returns:
        What `results.json` holds, as a dict. A run that has failed is listed under `failures`.

    Raises:
        InputError: An argument or a task is not valid, or `out` holds other work.

    Example:
        >>> found = run_suite("fast_ppo", "runs/try", tasks="play", split="tune")  # doctest: +SKIP
        >>> found["by_task"][0]["score"]  # doctest: +SKIP
    """
    if cpus is not None and address is not None:
        raise InputError("give at most one of cpus and address")
    if not isinstance(out, str | os.PathLike):
        raise InputTypeError(f"out must be the path of a folder, not {out!r:.60}")
    if not isinstance(settings, Mapping | None):
        raise InputTypeError(f"settings must be a dict, not {settings!r:.60}")
    place = Place(cpus is None and address is None, address, _CPUS.check("cpus", cpus))
    asked = tasks, own_tasks, seeds, steps, split, settings or {}, retrain
    return run_at(place, algorithms, Path(out), *asked)


def run_at(
    place: Place,
    algorithms: Any,
    out: Path,
    names: Any,
    own_tasks: Any,
    seeds: int,
    steps: int,
    split: str,
    grid: Mapping[str, Any],
    retrain: bool,
) -> dict[str, Any]:
    from card_agents.suite import report  # Before any training, since it needs an extra.

    if (out / MANIFEST).exists() and read_json(out / MANIFEST, "kind")[
        "kind"
    ] == _KIND_OF_VERSION_1:
        from card_agents.suite.version_1 import figures_of_version_1

        with claimed(out):
            report.write(out, whole := figures_of_version_1(out), keeps_files=True)
        return whole

    seeds, steps = SEEDS.check("seeds", seeds), BUDGET.check("steps", steps)
    split, methods = OneOf(*SPLITS).check("split", split), methods_of(_listed(algorithms), grid)
    tasks = find_tasks(_listed(names), None if own_tasks is None else _read_own(own_tasks))
    has_stored = own_tasks is None and (steps, split) == (STEPS, TEST)
    stored = _stored(methods, tasks, has_stored, Flag().check("retrain", retrain))
    jobs = _missing_jobs(methods, tasks, stored, seeds, steps, split)
    place = Place(place.serial, place.address, place.cpus, sends_modules=True)
    kind = f"the suite's runs on the {split} deals"
    with claimed(out):
        tasks = _with_scales(tasks, split, kind, out, place)
        results, errors = attempt(kind, jobs, out, place)
        _warn_of_runs_left_out(jobs, out)
        runs, failures = list(stored), []
        for job in jobs:
            if job.name in results:
                runs.append(job.finished(out / job.name, results[job.name]))
            else:
                about = {"algorithm": job.method.label, "task": job.task.name, "seed": job.seed}
                failures.append(about | {"traceback": traceback_of(errors[job.name])})
        labels = [name for name in REFERENCES if any(run.algorithm == name for run in stored)]
        labels += [method.label for method in methods]
        protocol = Protocol(list(dict.fromkeys(labels)), tasks, steps, split, own_tasks is None)
        report.write(out, whole := figures(protocol, runs, failures, _settings_tried(out)))
    return whole


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _read_own(source: Any) -> list[TaskSpec]:
    """All that a task could fail at is tried here, before any training."""
    if not isinstance(source, str | os.PathLike | Mapping):
        raise InputTypeError(f"own_tasks must be a file or a dict, not {source!r:.60}")
    tasks = read_tasks(source if isinstance(source, Mapping) else Path(source))
    for task in tasks:
        if task.one is None and not plain_agents(task):
            raise InputError(
                f"{task.definition.name} has no built-in agent for a score of 1, so the task "
                f'{task.name} needs a return or an agent, as in one = "search"'
            )
        ends = [each for each in (task.zero, task.one) if isinstance(each, str)]
        with _code_of(task).watched():
            for agent in ends or ["random"]:
                for opponent in task.opponents or [None]:
                    plan(
                        agent, task.definition.name, 1, opponents=opponent, **task.settled.as_dict()
                    )
    return tasks


def _code_of(task: TaskSpec) -> UserCode:
    return UserCode.of([*task.opponents, task.zero, task.one], task.definition)


def _stored(
    methods: Sequence[Method], tasks: Sequence[TaskSpec], has_stored: bool, retrain: bool
) -> list[SuiteRun]:
    labels, names = {method.label for method in methods}, {task.name for task in tasks}
    if retrain and not labels & set(REFERENCES):
        raise InputError("--retrain is for a reference algorithm: name one, as in --algorithm ppo")
    if not has_stored and not methods:
        raise InputError(
            f"runs are stored only for our own tasks, the test deals and {STEPS:,} steps, "
            "so name an --algorithm"
        )
    runs = references.stored_runs() if has_stored else []
    return [run for run in runs if run.task in names and not (retrain and run.algorithm in labels)]


def _missing_jobs(
    methods: Sequence[Method],
    tasks: Sequence[TaskSpec],
    stored: Sequence[SuiteRun],
    seeds: int,
    steps: int,
    split: str,
) -> list[SuiteJob]:
    """Seed by seed, so that an early stop leaves every task with a run."""
    known = {run[:3] for run in stored}
    missing = [
        (method, task, seed)
        for seed in range(seeds)
        for method in methods
        for task in tasks
        if (method.label, task.name, seed) not in known
    ]
    needed = {method.label: method for method, *_ in missing}
    code = {label: method.checked_code() for label, method in needed.items()}
    return [
        SuiteJob(method, code[method.label] | _code_of(task), task, steps, split, seed)
        for method, task, seed in missing
    ]


def _with_scales(
    tasks: Sequence[TaskSpec], split: str, kind: str, out: Path, place: Place
) -> list[TaskSpec]:
    """The tasks with a return at both ends of their scales."""
    jobs = [
        AnchorJob(end, _code_of(task), task, split)
        for task in tasks
        for end in ("zero", "one")
        if not isinstance(getattr(task, end), float)
    ]
    results = complete(kind, jobs, out, place) if jobs else {}
    scaled: dict[str, Any] = {task.name: task for task in tasks}
    for job in jobs:
        found = {job.end: job.finished(out / job.name, results[job.name])}
        scaled[job.task.name] = scaled[job.task.name]._replace(**found)
    for task in scaled.values():
        if task.one <= task.zero:
            raise InputError(
                f"the task {task.name} has no scale: a return of {task.zero:.4g} would score 0, "
                f"and {task.one:.4g} would score 1. Change the task, or give it a higher `one`"
            )
    return list(scaled.values())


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
