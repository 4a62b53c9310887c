"""The log of decisions: a folder of finished Parquet files, each of whole deals."""

import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from card_agents.bluffing.columns import Decisions
from card_agents.bluffing.log.arrow import as_table, from_table
from card_agents.files.formats import BLUFF_LOG
from card_agents.files.writing import naming, replacing, require_writable
from card_envs.errors import InputError, needs_extra

with needs_extra("analysis"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_KEY = b"card_envs.bluffing"


class LogWriter:
    def __init__(self, folder: Path, columns: Sequence[str]) -> None:
        """The folder exists, is empty, and is the caller's alone."""
        self._folder, self._columns, self._parts = folder.resolve(), columns, 0
        self._drafts = _folder_for_drafts(self._folder)

    def write(self, decisions: Decisions, about: Mapping[str, Any], last: bool) -> None:
        label = {**BLUFF_LOG.label, "part": self._parts, "last": last}
        metadata = {_KEY: json.dumps(label | {"run": about})}
        table = as_table(decisions, self._columns).replace_schema_metadata(metadata)
        finished = self._drafts / f".{self._folder.name[:64]}.{secrets.token_hex(4)}"
        with naming(part := self._folder / f"part-{self._parts:06}.parquet"):
            with replacing(finished) as draft:
                pq.write_table(table, draft, compression="zstd", write_page_checksum=True)
            finished.replace(part)
        self._parts += 1


def _folder_for_drafts(log: Path) -> Path:
    """Beside the log if possible, because Polars would trip over a draft that a kill left in it."""
    try:
        require_writable(log.parent)
    except OSError:
        return log
    return log.parent if log.parent.stat().st_dev == log.stat().st_dev else log


class Log:
    """A log of decisions, as `read_log` opens it. The whole parts of a cut-off log are read too.

    Args:
        path: The log's folder, or one of its Parquet files.

    Attributes:
        about: What the log says about the run that wrote it. `about["about"]` is that of its
            report.
        version: The version of the log's format.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"there is no log at {self.path}")
        self._damaged: list[Path] = []
        self._labels: dict[Path, dict[str, Any]] = {}
        self.about: dict[str, Any] = {}
        for file in sorted(self.path.glob("[!._]*.parquet")) if self.path.is_dir() else [self.path]:
            try:
                self._labels[file] = _label(file, pq.read_schema(file).metadata or {})
            except (pa.ArrowException, OSError):
                self._damaged.append(file)
                continue
            run = self._labels[file].pop("run")  # It is large, and every part has it.
            if self.about and run != self.about:
                raise InputError(f"{self.path} mixes the logs of different runs")
            self.about = run
        if not self._labels:
            raise InputError(
                f"{self.path} holds no whole Parquet file: it is no log of decisions, "
                "or was cut off before its first part ended"
            )
        self.version: int = next(iter(self._labels.values()))[BLUFF_LOG.key]
        if len({label["part"] for label in self._labels.values()}) < len(self._labels):
            raise InputError(f"{self.path} holds a part twice; remove the copy")

    @property
    def fault(self) -> str | None:
        """What is missing or damaged, or None if the log is whole."""
        whole = [label for file, label in self._labels.items() if file not in self._damaged]
        if self._damaged:
            cause = f"{self._damaged[0].name} is damaged"
            cause += f", like {len(self._damaged) - 1} more" * (len(self._damaged) > 1)
        elif not any(label["last"] for label in whole):
            cause = "its run did not finish"
        elif missing := max(label["part"] for label in whole) + 1 - len(whole):
            cause = f"{missing} of its parts are missing"
        else:
            return None
        return f"the log {self.path} is cut off ({cause}); whole parts read: {len(whole)}"

    def parts(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Read the log one part at a time, in little memory. A damaged part is left out.

        Args:
            columns: The names of the columns to read. By default all are read.

        Yields:
            An Arrow table for each part. A part holds whole deals.
        """
        for file in [file for file in self._labels if file not in self._damaged]:
            try:
                with pq.ParquetFile(file, page_checksum_verification=True) as part:
                    table = part.read(columns, use_threads=False)
            except (pa.ArrowException, OSError):
                self._damaged.append(file)
            else:
                yield table

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """Read all whole parts of the log.

        Args:
            columns: The names of the columns to read. By default all are read.

        Returns:
            One Arrow table with a row for each decision. Its `to_pandas()` makes a data frame.

        Raises:
            InputError: Every part is damaged.
        """
        if not (parts := list(self.parts(columns))):
            raise InputError(self.fault)
        return pa.concat_tables(parts)


def decisions_in(log: Log, columns: Sequence[str]) -> Iterator[Decisions]:
    """Each part, as today's version has it. It also brings an older log's `about` up to date."""
    parts: Iterator[Decisions] = map(from_table, log.parts(columns))
    if log.version < BLUFF_LOG.version:
        from card_agents.stored.bluffing_logs import upgraded

        parts = upgraded(log.about, parts, log.version)
    return parts


def _label(file: Path, metadata: Mapping[bytes, bytes]) -> dict[str, Any]:
    try:
        label: dict[str, Any] = json.loads(metadata[_KEY])
        version = label[BLUFF_LOG.key]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not part of a log that card-envs bluff wrote") from error
    BLUFF_LOG.check(version, file)
    return label
