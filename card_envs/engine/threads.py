"""Sharing a loop among threads that stay awake between steps, in a way that survives a fork.

Waking a sleeping thread takes longer than a small step. So a helper that has finished spins for a
moment, without the GIL, and so does a caller that waits for it. The spinning is only a short cut:
the queues carry the work and the results.
"""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

import numba
import numpy as np

from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.primitives import read_shared, write_shared

T = TypeVar("T")

MOST_THREADS = 256
_SPINS = 1_000_000  # About a third of a millisecond.
# A gate's two words lie on different cache lines.
_GO, _DONE, _GATE_SIZE = 8, 16, 24
NO_GATE = np.zeros(0, np.int64)


@rule
def open_gate(gate: Array) -> None:
    """A shared loop starts with this. It has let go of the GIL, which the next thread needs."""
    if len(gate):
        write_shared(gate, _GO, 1)


@kernel
def _spin(gate: Array, awaited: int, spins: int) -> None:
    if awaited == _GO:
        write_shared(gate, _GO, 0)
        write_shared(gate, _DONE, 1)
    for _ in range(spins):
        if read_shared(gate, awaited):
            return


class _Helper:
    def __init__(self) -> None:
        self.gate = np.zeros(_GATE_SIZE, np.int64)
        self._spins = 0
        self._work: SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]] | None] = SimpleQueue()
        self._results: SimpleQueue[Any] = SimpleQueue()
        _spin(self.gate, _DONE, 0)  # Compiled here, where an error reaches the caller.
        self._thread = threading.Thread(target=self._serve, name="card-envs", daemon=True)
        self._thread.start()

    def start(self, loop: Callable[..., Any], arguments: tuple[Any, ...], spins: int) -> None:
        self.gate[_DONE], self._spins = 0, spins
        self._work.put((loop, arguments))

    def finish(self) -> Any:
        """What the loop returned, or the error that it raised."""
        _spin(self.gate, _DONE, self._spins)
        return self._results.get()

    def retire(self) -> None:
        """End the thread, once it has done the work that it was given."""
        self._work.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while work := self._work.get():
            self._results.put(self._attempt(*work))
            del work  # Or it would keep a batch's arrays alive.
            _spin(self.gate, _GO, self._spins)

    @staticmethod
    def _attempt(loop: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            return loop(*arguments)
        except Exception as error:
            return error


_idle: list[_Helper] = []
if hasattr(os, "register_at_fork"):  # A forked child inherits the helpers, but not their threads.
    os.register_at_fork(after_in_child=_idle.clear)
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _take_helper() -> _Helper:
    try:
        return _idle.pop()
    except IndexError:
        return _Helper()


def share(loop: Callable[..., T], arguments: tuple[Any, ...], size: int, threads: int) -> list[T]:
    """Call `loop(*arguments, gate, start, stop)` for each of `threads` parts of `range(size)`."""
    if threads == 1:
        return [loop(*arguments, NO_GATE, 0, size)]
    # With too few cores, a thread that spins holds up one that works.
    spins = _SPINS if threads <= _CORES and not numba.config.DISABLE_JIT else 0
    helpers: list[_Helper] = []
    try:
        helpers.extend(_take_helper() for _ in range(threads - 1))
        gates = [helper.gate for helper in helpers] + [NO_GATE]
        for part, helper in enumerate(helpers, start=1):
            start, stop = size * part // threads, size * (part + 1) // threads
            helper.start(loop, (*arguments, gates[part], start, stop), spins)
        results = [loop(*arguments, gates[0], 0, size // threads)]
        others = [helper.finish() for helper in helpers]
    except BaseException:  # After Ctrl-C there is no telling which of them still owe a result.
        for helper in helpers:
            helper.retire()
        raise
    _idle.extend(reversed(helpers))
    for other in others:
        if isinstance(other, Exception):
            raise other
    return results + others
