"""Doing the jobs that a folder still lacks, here or on Ray."""

import dataclasses
import json
import logging
import sys
import traceback
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, nullcontext, redirect_stdout
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from card_agents.evaluation.result import Result
from card_agents.files.user_errors import is_user_error
from card_agents.jobs import storage
from card_agents.jobs.allowance import Allowance, AllowanceSpent
from card_agents.jobs.job import Job, JobError
from card_agents.jobs.stale import edited_meanwhile, set_aside
from card_envs.errors import InputError
from card_envs.scene import counted

Ending = tuple[Job, BaseException | None]
_WORTH_RAY = 50  # Jobs. Ray takes seconds to start, and each of its workers loads the game again.


@dataclasses.dataclass(frozen=True)
class Place:
    """Where jobs run: in this process, on the cluster at `address`, or on a new local Ray."""

    serial: bool = False
    address: str | None = None
    cpus: int | None = None
    sends_modules: bool = False  # Whether the user's modules go to the cluster's workers.
    may_skip_ray: bool = False  # Whether to stay in this process if Ray is missing or not worth it.

    def run(
        self, jobs: Sequence[Job], out: Path, allowance: Allowance | None = None
    ) -> Generator[Ending, None, None]:
        skips_ray = self.may_skip_ray and (len(jobs) < _WORTH_RAY or not find_spec("ray"))
        if self.serial or skips_ray:
            return _in_turn(jobs, out)
        return self._on_ray(jobs, out, allowance)

    def _on_ray(
        self, jobs: Sequence[Job], out: Path, allowance: Allowance | None
    ) -> Generator[Ending, None, None]:
        from card_agents.jobs import cluster, instance

        quiet = {"log_to_driver": False, "logging_level": logging.WARNING}
        with ExitStack() as stack:
            if self.address is not None:
                modules = cluster.runtime_env_with_modules if self.sends_modules else nullcontext
                env = stack.enter_context(modules())
                stack.enter_context(instance.joined(self.address, runtime_env=env, **quiet))
            else:
                stack.enter_context(instance.local_ray(self.cpus, **quiet))
                if (threads := max(job.cpus for job in jobs)) > (cpus := cluster.count_cpus()):
                    raise InputError(f"a run asks for {threads} threads, and Ray has {cpus} cores")
            stack.enter_context(cluster.shared(allowance))
            yield from cluster.run_on_ray(jobs, out)


def _in_turn(jobs: Sequence[Job], out: Path) -> Generator[Ending, None, None]:
    for job in jobs:
        try:
            job.run(out / job.name, None)
        except Exception as error:
            yield job, error
        else:
            yield job, None


def still_to_do(kind: str, jobs: Sequence[Job], out: Path) -> list[Job]:
    """Enter the jobs in the folder, set stale results aside, and give the jobs that have none.

    The caller has claimed `out`.
    """
    asked = json.loads(json.dumps({job.name: job.describe() for job in jobs}))  # As it is stored.
    started = storage.check_jobs(out, kind, asked)
    set_aside(out, jobs, started)
    storage.write_json(out / storage.MANIFEST, {"kind": kind, "jobs": started | asked})
    return [job for job in jobs if not storage.is_finished(out / job.name)]


def attempt(
    kind: str,
    jobs: Sequence[Job],
    out: Path,
    place: Place,
    allowance: Allowance | None = None,
    progress: bool = True,
) -> tuple[dict[str, Result], dict[str, BaseException]]:
    """Each job's result or error, by name. One that fails does not stop the others.

    If the jobs spend all their `allowance`, the unfinished ones have neither result nor error.
    """
    missing = still_to_do(kind, jobs, out)
    done = {job.name for job in jobs} - {job.name for job in missing}
    results = {name: storage.read_result(out / name) for name in done}
    failures: dict[str, BaseException] = {}
    if missing:
        if progress:
            print(f"{counted(len(missing), 'job')} to do", file=sys.stderr)
        bar = tqdm(
            total=len(jobs), initial=len(done), unit="job", leave=False, disable=not progress
        )
        # Ray prints its news, as of a lost node, on stdout.
        with bar, redirect_stdout(sys.stderr), closing(place.run(missing, out, allowance)) as ends:
            for job, error in ends:
                if allowance and isinstance(error, AllowanceSpent):
                    allowance.left = 0
                    break
                if error is None:
                    results[job.name] = storage.read_result(out / job.name)
                else:
                    _note_failure(job.name, error, failures)
                bar.update()
        for name, file in edited_meanwhile(out, list(results)).items():
            del results[name]
            _note_failure(name, InputError(f"{file} was changed while the jobs ran"), failures)
    return results, failures


def complete(
    kind: str,
    jobs: Sequence[Job],
    out: Path,
    place: Place,
    allowance: Allowance | None = None,
    progress: bool = True,
) -> dict[str, Result]:
    """The results of `attempt`, or an error once all jobs have been tried."""
    results, failures = attempt(kind, jobs, out, place, allowance, progress)
    if failures:
        name, error = min(failures.items())
        raise InputError(
            f"{len(failures)} of {len(jobs)} jobs failed. With the same folder, only those are "
            f"tried again. {name}: {type(error).__name__}: {error}"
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
