"""A run's log for TensorBoard, which needs no torch. Without TensorBoard, none is written."""

import importlib.util
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class TensorBoardLog:
    def __init__(self, folder: Path, first_step: int) -> None:
        self._writer: Any = None
        if importlib.util.find_spec("tensorboard"):
            from tensorboard.compat.proto.event_pb2 import SessionLog
            from tensorboard.summary.writer.event_file_writer import EventFileWriter

            self._writer = EventFileWriter(str(folder))
            # Readers then drop what a killed run wrote after its last checkpoint.
            self._write(first_step, session_log=SessionLog(status=SessionLog.START))

    def add(self, step: int, scalars: Mapping[str, float]) -> None:
        values = [{"tag": name, "simple_value": float(value)} for name, value in scalars.items()]
        if self._writer:
            self._write(step, summary={"value": values})

    def flush(self) -> None:
        if self._writer:
            self._writer.flush()

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def _write(self, step: int, **content: Any) -> None:
        from tensorboard.compat.proto.event_pb2 import Event

        self._writer.add_event(Event(wall_time=time.time(), step=step, **content))
