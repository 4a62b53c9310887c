"""Ctrl-C in training: it stops an update at once, and waits while a checkpoint is written."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class CtrlC:
    def __init__(self) -> None:
        self.pressed_at: float | None = None
        self._stops_at_once = False

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """A press raises KeyboardInterrupt in the next `allowed` block, or when this one ends."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGINT, self._on_press)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
        if self.pressed_at is not None:
            raise KeyboardInterrupt

    @contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self._stops_at_once = True
            if self.pressed_at is not None:
                raise KeyboardInterrupt
            yield
        finally:
            self._stops_at_once = False

    def _on_press(self, *_: object) -> None:
        if self.pressed_at is None:
            self.pressed_at = monotonic()
        # A launcher may pass one press on twice, so only a later one stops without saving.
        if self._stops_at_once or monotonic() > self.pressed_at + 1:
            self._stops_at_once = False
            raise KeyboardInterrupt
