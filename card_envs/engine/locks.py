"""Threads that share a batch take turns, or compiled code would play what nobody has checked.

An adapter holds its batch's lock for a whole call, so that what it returns is of one moment.
"""

import functools
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_batches: weakref.WeakSet[Any] = weakref.WeakSet()


def give_lock(batch: Any) -> None:
    batch._lock = threading.RLock()
    _batches.add(batch)


def locked(method: F) -> F:
    """Run a method under its object's `_lock`. The quickest calls take the lock themselves."""

    @functools.wraps(method)
    def in_turn(self: Any, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **keywords)

    return cast(F, in_turn)


def _free_after_fork() -> None:
    """A thread that was inside a batch is gone from the child, and left its games half moved."""
    for batch in _batches:
        if batch._lock.acquire(blocking=False):
            batch._lock.release()
        else:
            batch._lock, batch._dealt = threading.RLock(), False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_after_fork)
