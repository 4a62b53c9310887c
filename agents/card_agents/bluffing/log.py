"""The log of decisions: a folder of finished Parquet files, each of whole deals."""

import json
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from card_agents.bluffing.columns import as_table
from card_agents.bluffing.decisions import Decisions
from card_agents.storage import BLUFF_LOG, naming, replacing
from card_envs.errors import InputError, needs_extra

with needs_extra("analysis"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_KEY = b"card_envs.bluffing"


class LogWriter:
    def __init__(self, folder: Path) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"a log needs a new or empty folder, and {folder} is not one")
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._parts = folder.resolve(), 0

    def write(self, decisions: Decisions, about: Mapping[str, Any], last: bool) -> None:
        label = {**BLUFF_LOG.label, "part": self._parts, "last": last}
        metadata = {_KEY: json.dumps(label | {"run": about})}
        table = as_table(decisions).replace_schema_metadata(metadata)
        # Written beside the folder, because Polars would trip over a draft that a kill left in it.
        finished = self._folder.with_name(f".{self._folder.name}.{secrets.token_hex(4)}")
        with naming(part := self._folder / f"part-{self._parts:06}.parquet"):
            with replacing(finished) as draft:
                pq.write_table(table, draft, compression="zstd", write_page_checksum=True)
            shutil.move(finished, part)
        self._parts += 1


class Log:
    """What a log holds, also if it was cut off. `fault` then says what is missing."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"there is no log at {self.path}")
        self._damaged: list[Path] = []
        self._labels: dict[Path, dict[str, Any]] = {}
        for file in sorted(self.path.glob("[!._]*.parquet")) if self.path.is_dir() else [self.path]:
            try:
                self._labels[file] = _label(file, pq.read_schema(file).metadata or {})
            except (pa.ArrowException, OSError):
                self._damaged.append(file)
        if not self._labels:
            raise InputError(
                f"{self.path} holds no whole Parquet file: it is no log of decisions, "
                "or was cut off before its first part ended"
            )
        self.about: dict[str, Any] = next(iter(self._labels.values()))["run"]
        self.version: int = next(iter(self._labels.values()))[BLUFF_LOG.key]
        if any(label["run"] != self.about for label in self._labels.values()):
            raise InputError(f"{self.path} mixes the logs of different runs")
        if len({label["part"] for label in self._labels.values()}) < len(self._labels):
            raise InputError(f"{self.path} holds a part twice; remove the copy")

    @property
    def fault(self) -> str | None:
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
        """Each part that is whole, one at a time."""
        for file in [file for file in self._labels if file not in self._damaged]:
            try:
                with pq.ParquetFile(file, page_checksum_verification=True) as part:
                    table = part.read(columns, use_threads=False)
            except (pa.ArrowException, OSError):
                self._damaged.append(file)
            else:
                yield table

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """All whole parts as one table."""
        if not (parts := list(self.parts(columns))):
            raise InputError(self.fault)
        return pa.concat_tables(parts)


def _label(file: Path, metadata: Mapping[bytes, bytes]) -> dict[str, Any]:
    try:
        label: dict[str, Any] = json.loads(metadata[_KEY])
        version = label[BLUFF_LOG.key]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not part of a log that card-envs bluff wrote") from error
    BLUFF_LOG.check(version, file)
    return label
