"""A job: a piece of work that gives one result, wherever and however often it is started."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from card_agents.jobs.user_code import UserCode


class Job(Protocol):
    @property
    def name(self) -> str:
        """The path of its folder, within the folder of all the jobs."""

    @property
    def cpus(self) -> int: ...

    @property
    def code(self) -> UserCode: ...

    def describe(self) -> dict[str, Any]:
        """All the settings that decide its result."""

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        """Go on from what the folder holds, and end by writing the result there."""


class JobError(Exception):
    """Its message is a traceback. A user's own exception may not survive the trip from a worker."""


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """A Ray worker has one thread, and sums may round differently on more."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
