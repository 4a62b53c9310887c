"""Sharing a loop among threads, in a way that survives a fork."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

MOST_THREADS = 256

# A forked child inherits a pool but none of its threads, so each process has its own.
_pools: dict[int, ThreadPoolExecutor] = {}


def share(work: Callable[[int, int, int], None], size: int, threads: int) -> None:
    """Call `work(part, start, stop)` for each of `threads` even parts of `range(size)`."""
    if threads == 1:
        work(0, 0, size)
        return
    if os.getpid() not in _pools:
        _pools[os.getpid()] = ThreadPoolExecutor(MOST_THREADS, "card-envs")
    parts = [
        (part, size * part // threads, size * (part + 1) // threads) for part in range(threads)
    ]
    others = [_pools[os.getpid()].submit(work, *part) for part in parts[1:]]
    try:
        work(*parts[0])
    finally:
        wait(others)
    for other in others:
        other.result()
