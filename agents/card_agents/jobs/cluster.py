"""Running jobs on Ray. Their files travel with them, so no disk has to be shared."""

import collections
import queue
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from card_agents.jobs.allowance import Allowance
from card_agents.jobs.job import Job
from card_agents.jobs.module_files import modules_in
from card_agents.jobs.storage import Files, is_finished, read_files, write_files
from card_envs.errors import needs_extra

with needs_extra("ray"):
    import ray
    from ray.exceptions import RayError, RayTaskError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

_MOST_LOSSES = 3  # In a row, with no checkpoint between.


def _work(job: Job, files: Files) -> Iterator[Files]:
    """On a worker: go on from these files, and yield the job's at each checkpoint and the end."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as thread:
        folder, saved = Path(scratch), queue.SimpleQueue[Files | None]()
        write_files(folder, files)
        running = thread.submit(job.run, folder, lambda: saved.put(read_files(folder)))
        running.add_done_callback(lambda _: saved.put(None))
        while (checkpoint := saved.get()) is not None:
            yield checkpoint
        running.result()
        yield read_files(folder)


@contextmanager
def runtime_env_with_modules() -> Iterator[dict[str, str]]:
    """A runtime environment by which Ray sends the user's loaded modules, and no other file."""
    with tempfile.TemporaryDirectory() as copies:
        write_files(Path(copies), modules := modules_in(Path.cwd()))
        yield {"working_dir": copies} if modules else {}


@contextmanager
def shared(allowance: Allowance | None) -> Iterator[None]:
    """Let the jobs that start in this block spend from one allowance."""
    if allowance is None:
        yield
        return
    # On the command's own node, it outlives any worker.
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    keeper = ray.remote(num_cpus=0, scheduling_strategy=here)(Allowance).remote(allowance.left)
    allowance.keeper = lambda amount: bool(ray.get(keeper.take.remote(amount)))
    try:
        yield
        allowance.left = ray.get(keeper.remainder.remote())
    finally:
        allowance.keeper = None


def count_cpus() -> int:
    return int(ray.cluster_resources().get("CPU", 0))


def run_on_ray(jobs: Sequence[Job], out: Path) -> Iterator[tuple[Job, BaseException | None]]:
    """Yield each job as it ends, with its error if it failed."""
    # Ray's own retry would start from the files of the first try.
    work = ray.remote(max_retries=0)(_work)
    waiting, losses = collections.deque(jobs), collections.Counter[str]()
    running: dict[Any, Job] = {}
    copied: dict[str, set[str]] = {}
    while waiting or running:
        # Enough to keep every core busy, and to show an autoscaler that there is more to do.
        while waiting and len(running) <= 2 * count_cpus():
            job = waiting.popleft()
            files = read_files(out / job.name)
            copied[job.name] = set(files)
            running[work.options(num_cpus=job.cpus).remote(job, files)] = job
        for stream in ray.wait(list(running), timeout=5)[0]:
            job = running.pop(stream)
            folder = out / job.name
            try:
                files = ray.get(next(stream))
            except RayTaskError as error:
                yield job, error.cause
            except RayError as error:
                losses[job.name] += 1
                if losses[job.name] == _MOST_LOSSES:
                    yield job, error
                else:
                    tqdm.write(f"{job.name} lost its worker, and is resumed", sys.stderr)
                    waiting.appendleft(job)
            else:
                write_files(folder, files)
                for name in copied[job.name] - set(files):
                    (folder / name).unlink(missing_ok=True)
                copied[job.name], losses[job.name] = set(files), 0
                if is_finished(folder):
                    yield job, None
                else:
                    running[stream] = job
