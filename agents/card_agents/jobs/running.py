"""Doing the jobs that a folder still lacks, here or on Ray."""

import dataclasses
import json
import logging
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

from tqdm import tqdm

from card_agents.evaluation.result import Result
from card_agents.files.user_errors import is_user_error
from card_agents.jobs import storage
from card_agents.jobs.job import Job, JobError
from card_agents.jobs.stale import edited_meanwhile, set_aside
from card_envs.errors import InputError
from card_envs.scene import counted

Ending = tuple[Job, BaseException | None]


@dataclasses.dataclass(frozen=True)
class Place:
    """Where jobs run: in this process, on the cluster at `address`, or on a new local Ray."""

    serial: bool = False
    address: str | None = None
    cpus: int | None = None
    sends_modules: bool = False  # Whether the user's modules go to the cluster's workers.

    def run(self, jobs: Sequence[Job], out: Path) -> Iterator[Ending]:
        return _in_turn(jobs, out) if self.serial else self._on_ray(jobs, out)

    def _on_ray(self, jobs: Sequence[Job], out: Path) -> Iterator[Ending]:
        from card_agents.jobs import cluster, instance

        quiet = {"log_to_driver": False, "logging_level": logging.WARNING}
        if self.address is not None:
            sending = cluster.runtime_env_with_modules() if self.sends_modules else nullcontext()
            with sending as env, instance.joined(self.address, runtime_env=env, **quiet):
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
    kind: str, jobs: Sequence[Job], out: Path, place: Place
) -> tuple[dict[str, Result], dict[str, BaseException]]:
    """Each job's result or error, by name. One that fails does not stop the others.

    The caller has claimed `out`.
    """
    asked = json.loads(json.dumps({job.name: job.describe() for job in jobs}))  # As it is stored.
    started = storage.check_jobs(out, kind, asked)
    set_aside(out, jobs, started)
    storage.write_json(out / storage.MANIFEST, {"kind": kind, "jobs": started | asked})
    done = {job.name for job in jobs if storage.is_finished(out / job.name)}
    results = {name: storage.read_result(out / name) for name in done}
    failures: dict[str, BaseException] = {}
    if missing := [job for job in jobs if job.name not in done]:
        print(f"{counted(len(missing), 'job')} to do", file=sys.stderr)
        bar = tqdm(total=len(jobs), initial=len(done), unit="job", leave=False)
        with bar, redirect_stdout(sys.stderr):  # Ray prints its news, as of a lost node, there.
            for job, error in place.run(missing, out):
                if error is None:
                    results[job.name] = storage.read_result(out / job.name)
                else:
                    _note_failure(job.name, error, failures)
                bar.update()
        for name, file in edited_meanwhile(out, list(results)).items():
            del results[name]
            _note_failure(name, InputError(f"{file} was changed while the jobs ran"), failures)
    return results, failures


def complete(kind: str, jobs: Sequence[Job], out: Path, place: Place) -> dict[str, Result]:
    """Every job's result, or an error once all have been tried."""
    results, failures = attempt(kind, jobs, out, place)
    if failures:
        name, error = min(failures.items())
        raise InputError(
            f"{len(failures)} of {len(jobs)} jobs failed, and the same command tries just those "
            f"again. {name}: {type(error).__name__}: {error}"
        ) from error
    return results


def traceback_of(error: BaseException) -> str:
    return str(error) if isinstance(error, JobError) else "".join(traceback.format_exception(error))


def _note_failure(name: str, error: BaseException, failures: dict[str, BaseException]) -> None:
    """Tell of it at once. The same cause is printed only the first time."""
    cause = str(error) if is_user_error(error) else traceback_of(error)
    is_known = any(repr(error) == repr(other) for other in failures.values())
    tqdm.write(f"{name} has failed" + (" as above" if is_known else f":\n{cause}"), sys.stderr)
    failures[name] = error
