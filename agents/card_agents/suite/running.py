"""Gathering the runs that were asked for: the stored ones, a folder's own, and new ones."""

import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from card_agents.suite.jobs import RunError, SuiteJob
from card_agents.suite.references import Run, stored_runs
from card_agents.suite.sources import Algorithm
from card_agents.suite.tasks import TaskSpec
from card_agents.sweeps.jobs import Job
from card_agents.sweeps.running import Place, attempt
from card_agents.sweeps.storage import is_finished


class Failure(NamedTuple):
    algorithm: str
    task: str
    seed: int
    traceback: str


class Request(NamedTuple):
    algorithms: Sequence[str]
    tasks: Sequence[TaskSpec]
    seeds: int
    steps: int
    retrain: bool = False  # Whether the references among the algorithms do without stored runs.


class Work(NamedTuple):
    stored: list[Run]
    jobs: list[SuiteJob]  # For the other runs.

    @classmethod
    def of(cls, request: Request) -> "Work":
        stored = _stored_for(request)
        return cls(stored, _jobs_for(request, stored))


def gather(work: Work, out: Path, place: Place) -> tuple[list[Run], list[Failure]]:
    """The caller has claimed `out`."""
    stored, jobs = work
    results, errors = attempt("the suite's runs", jobs, out, place, _failure_printer())
    done = [job for job in jobs if job.name in results]
    _warn_of_runs_left_out(jobs, out)
    runs = [job.finished(out / job.name, results[job.name]) for job in done]
    failures = [
        Failure(job.algorithm.name, job.task.name, job.seed, _traceback_of(errors[job.name]))
        for job in jobs
        if job.name in errors
    ]
    return stored + runs, failures


def _failure_printer() -> Callable[[Job, BaseException], None]:
    """Names each failed run as it ends, and gives each traceback once."""
    shown: set[str] = set()

    def show(job: Job, error: BaseException) -> None:
        text = _traceback_of(error)
        tqdm.write(f"{job} has failed{' as above' if text in shown else ''}", file=sys.stderr)
        if text not in shown:
            tqdm.write(text, file=sys.stderr)
        shown.add(text)

    return show


def _warn_of_runs_left_out(jobs: Sequence[SuiteJob], out: Path) -> None:
    asked = {out / job.name for job in jobs}
    if others := [run for run in out.glob("runs/*/*/*") if run not in asked and is_finished(run)]:
        warnings.warn(
            f"the results leave out {len(others)} finished runs in {out}. To have them, name all "
            "their algorithms, tasks and seeds again",
            stacklevel=1,
        )


def _stored_for(request: Request) -> list[Run]:
    tasks = {task.name for task in request.tasks}
    left_out = request.algorithms if request.retrain else ()
    runs = stored_runs(request.steps)
    return [run for run in runs if run.task in tasks and run.algorithm not in left_out]


def _jobs_for(request: Request, stored: Sequence[Run]) -> list[SuiteJob]:
    """Seed by seed, so that an early stop leaves every task with a run."""
    known = {(run.algorithm, run.task, run.seed) for run in stored}
    missing = [
        (name, task, seed)
        for seed in range(request.seeds)
        for name in request.algorithms
        for task in request.tasks
        if (name, task.name, seed) not in known
    ]
    found = {name: Algorithm.find(name) for name in dict.fromkeys(name for name, *_ in missing)}
    return [SuiteJob(found[name], task, request.steps, seed) for name, task, seed in missing]


def _traceback_of(error: BaseException) -> str:
    return str(error) if isinstance(error, RunError) else "".join(traceback.format_exception(error))
