"""Doing the jobs that a sweep's folder still lacks, here or on Ray."""

import dataclasses
import logging
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from tqdm import tqdm

from card_agents.evaluation.result import Result
from card_agents.files.user_errors import is_user_error
from card_agents.sweeps import storage
from card_agents.sweeps.jobs import Job, descriptions
from card_agents.sweeps.stale import edited_meanwhile, set_aside
from card_envs.errors import InputError
from card_envs.scene import counted

Ending = tuple[Job, BaseException | None]


@dataclasses.dataclass(frozen=True)
class Place:
    """Where jobs run: in this process, on the cluster at `address`, or on a new local Ray."""

    serial: bool = False
    address: str | None = None
    cpus: int | None = None

    def run(self, jobs: Sequence[Job], out: Path) -> Iterator[Ending]:
        return _in_turn(jobs, out) if self.serial else self._on_ray(jobs, out)

    def _on_ray(self, jobs: Sequence[Job], out: Path) -> Iterator[Ending]:
        from card_agents.sweeps import cluster, instance

        quiet = {"log_to_driver": False, "logging_level": logging.WARNING}
        if self.address is not None:
            with instance.joined(self.address, **quiet):
                yield from cluster.run_on_ray(jobs, out)
            return
        with instance.local_ray(self.cpus, **quiet):
            if (threads := max(job.cpus for job in jobs)) > (cpus := cluster.count_cpus()):
                raise InputError(f"a run asks for {threads} threads, and Ray has {cpus} cores")
            yield from cluster.run_on_ray(jobs, out)


def _in_turn(jobs: Sequence[Job], out: Path) -> Iterator[Ending]:
    for job in jobs:
        try:
            job.run(out / job.name, None)
        except Exception as error:
            yield job, error
        else:
            yield job, None


def attempt(
    kind: str,
    jobs: Sequence[Job],
    out: Path,
    place: Place,
    on_failure: Callable[[Job, BaseException], None] | None = None,
) -> tuple[dict[str, Result], dict[str, BaseException]]:
    """Each job's result or error, by name. One that fails does not stop the others.

    The caller has claimed `out`.
    """
    asked = descriptions(jobs)
    started = storage.check_jobs(out, kind, asked)
    set_aside(out, jobs, started)
    storage.note_jobs(out, kind, started | asked)
    done = {job.name for job in jobs if storage.is_finished(out / job.name)}
    results = {name: storage.read_result(out / name) for name in done}
    failures: dict[str, BaseException] = {}

    def fail(job: Job, error: BaseException) -> None:
        failures[job.name] = error
        if on_failure:
            on_failure(job, error)

    if missing := [job for job in jobs if job.name not in done]:
        print(f"{counted(len(missing), 'job')} to do", file=sys.stderr)
        bar = tqdm(total=len(jobs), initial=len(done), unit="job", leave=False)
        with bar, redirect_stdout(sys.stderr):  # Ray prints its news, as of a lost node, there.
            for job, error in place.run(missing, out):
                if error is None:
                    results[job.name] = storage.read_result(out / job.name)
                else:
                    fail(job, error)
                bar.update()
        edited = edited_meanwhile(out, list(results))
        for job in jobs:
            if file := edited.get(job.name):
                del results[job.name]
                fail(job, InputError(f"{file} was changed while the jobs ran"))
    return results, failures


def complete(kind: str, jobs: Sequence[Job], out: Path, place: Place) -> dict[str, Result]:
    """Every job's result, or an error once all have been tried."""
    results, failures = attempt(kind, jobs, out, place)
    if failures:
        name, error = min(failures.items())
        if not is_user_error(error):
            traceback.print_exception(error)
        raise InputError(
            f"{len(failures)} of {len(jobs)} jobs failed, and the same command tries just those "
            f"again. {name}: {type(error).__name__}: {error}"
        ) from error
    return results
