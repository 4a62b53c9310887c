"""Running the suite: it gathers the stored runs, a folder's own and new ones, and reports them."""

import dataclasses
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from card_agents.jobs.running import Place, attempt, traceback_of
from card_agents.jobs.storage import claimed, is_finished
from card_agents.suite import report, summary
from card_agents.suite.jobs import SuiteJob, checked_code_of
from card_agents.suite.references import SuiteRun, stored_runs
from card_agents.suite.tasks import Request


def run_suite(request: Request, out: Path, place: Place) -> dict[str, Any]:
    """Do the runs that are missing, and write the report. Gives what results.json holds."""
    tasks = {task.name for task in request.tasks}
    retrained = request.algorithms if request.retrain else ()
    runs = stored_runs(request.steps)
    runs = [run for run in runs if run.task in tasks and run.algorithm not in retrained]
    jobs, place = _missing_jobs(request, runs), dataclasses.replace(place, sends_modules=True)
    with claimed(out):
        results, errors = attempt("the suite's runs", jobs, out, place)
        _warn_of_runs_left_out(jobs, out)
        failures = []
        for job in jobs:
            if job.name in results:
                runs.append(job.finished(out / job.name, results[job.name]))
            else:
                about = {"algorithm": job.algorithm, "task": job.task.name, "seed": job.seed}
                failures.append(about | {"traceback": traceback_of(errors[job.name])})
        report.write(out, whole := summary.figures(request, runs, failures))
    return whole


def _missing_jobs(request: Request, stored: Sequence[SuiteRun]) -> list[SuiteJob]:
    """Seed by seed, so that an early stop leaves every task with a run."""
    known = {(run.algorithm, run.task, run.seed) for run in stored}
    missing = [
        (name, task, seed)
        for seed in range(request.seeds)
        for name in request.algorithms
        for task in request.tasks
        if (name, task.name, seed) not in known
    ]
    code = {name: checked_code_of(name) for name in dict.fromkeys(name for name, *_ in missing)}
    return [SuiteJob(name, code[name], task, request.steps, seed) for name, task, seed in missing]


def _warn_of_runs_left_out(jobs: Sequence[SuiteJob], out: Path) -> None:
    asked = {out / job.name for job in jobs}
    if others := [run for run in out.glob("runs/*/*/*") if run not in asked and is_finished(run)]:
        warnings.warn(
            f"the results leave out {len(others)} of the finished runs in {out}. To include a run, "
            "name its algorithm, task and seed again",
            stacklevel=1,
        )
