"""Stopping at Ctrl-C while Numba compiles.

LLVM keeps Python waiting for seconds, and its callbacks swallow a KeyboardInterrupt.
"""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

INTERRUPTED = 130
_PATIENCE = 0.3  # Seconds, in which a KeyboardInterrupt may still end the compilation.


class _Compilations(event.Listener):  # type: ignore[misc]
    under_way = 0

    def on_start(self, _: object) -> None:
        self.under_way += 1

    def on_end(self, _: object) -> None:
        self.under_way -= 1


@contextmanager
def heard_while_compiling() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    compilations, (reader, writer) = _Compilations(), socket.socketpair()
    writer.setblocking(False)
    threading.Thread(target=_watch, args=(reader, compilations), daemon=True).start()
    wakeup_before, hook_before = signal.set_wakeup_fd(writer.fileno()), sys.unraisablehook

    def on_swallowed(swallowed: "sys.UnraisableHookArgs") -> None:
        if swallowed.exc_type is KeyboardInterrupt:
            os._exit(INTERRUPTED)
        hook_before(swallowed)

    sys.unraisablehook = on_swallowed
    try:
        with event.install_listener("numba:compiler_lock", compilations):
            yield
    finally:
        sys.unraisablehook = hook_before
        signal.set_wakeup_fd(wakeup_before)
        writer.close()


def _watch(reader: socket.socket, compilations: _Compilations) -> None:
    """Each signal arrives here as a byte at once, whatever the main thread is doing."""
    with reader:
        while number := reader.recv(1):
            if number[0] == signal.SIGINT:
                time.sleep(_PATIENCE)
                if compilations.under_way:
                    os._exit(INTERRUPTED)
