"""The folder of a sweep or a suite: a list of its jobs, and a folder for each job."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.evaluation.result import Result
from card_agents.files.formats import SWEEP
from card_agents.files.reading import read_text
from card_agents.files.writing import locked, require_empty, write_bytes, write_text
from card_agents.jobs.user_code import Sources
from card_agents.runs.run import CHECKPOINTS_FOLDER
from card_envs.errors import InputError

MANIFEST, RESULT = "sweep.json", "result.json"
Files = dict[str, bytes]
# How the keys of a job's description start that hold a digest. Another digest makes the job stale.
NETWORK_OF, CODE_OF = DIGESTS = "the network of ", "the code of "


@contextmanager
def claimed(folder: Path, purpose: str = "a sweep") -> Iterator[None]:
    """Keep a sweep's folder, or a new or empty one, for this command alone."""
    if not (folder / MANIFEST).exists():
        require_empty(folder, purpose)
    with locked(folder):
        yield


def check_jobs(folder: Path, kind: str, jobs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Refuse jobs that were started with other settings. Gives the folder's own descriptions."""
    known: dict[str, Any] = {}
    if (folder / MANIFEST).exists():
        manifest = read_json(folder / MANIFEST, "kind", "jobs")
        known = manifest["jobs"]
        if manifest["kind"] != kind:
            raise InputError(f"{folder} holds a sweep of {manifest['kind']}: use another folder")
    for name, asked in jobs.items():
        # A job that has left nothing may be asked for anew, as after a slip in the command.
        before = known.get(name, asked) if (folder / name).exists() else asked
        if asked.keys() - before.keys():
            from card_agents.stored.sweeps import with_later_keys

            before = with_later_keys(before, asked)
        for key in {**before, **asked}:
            if before.get(key) != asked.get(key) and not key.startswith(DIGESTS):
                raise InputError(
                    f"{folder / name} was started with {key} = {before.get(key)!r}, so it cannot "
                    f"go on with {asked.get(key)!r}: choose another --out"
                )
    return known


def is_finished(folder: Path) -> bool:
    return (folder / RESULT).exists()


def write_result(folder: Path, result: Result, sources: Sources) -> None:
    fields = result.__getstate__().items()
    values = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in fields}
    values.pop("luck", None)  # A sweep measures none.
    write_json(folder / RESULT, values | {"sources": sources})


def read_result(folder: Path) -> Result:
    needed = [f.name for f in dataclasses.fields(Result) if f.default is dataclasses.MISSING]
    stored = read_json(folder / RESULT, *needed)
    if "loop_guard" not in stored:
        from card_agents.stored.sweeps import had_loop_guard

        stored["loop_guard"] = had_loop_guard(stored["agent"])
    values = {name: stored[name] for name in (*needed, "loop_guard")}
    for name in ("deals", "won", "returns", "steps", "truncated"):
        values[name] = np.array(values[name])
    return Result(**values, replies=stored.get("replies"))


def read_sources(folder: Path) -> Sources | None:
    """None for a result of a release that stored none."""
    sources: Sources | None = read_json(folder / RESULT).get("sources")
    return sources


def read_files(folder: Path) -> Files:
    """A job's files, without the hidden ones, which are locks and drafts."""
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Files) -> None:
    """In an order that leaves a job fit to resume at any point: checkpoints and result last."""

    def order(name: str) -> tuple[bool, bool, int, str]:
        return name == RESULT, name.startswith(CHECKPOINTS_FOLDER), name.count("/"), name

    for name in sorted(files, key=order):
        write_bytes(folder / name, files[name])


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({**SWEEP.label, **values}) + "\n")


def read_json(path: Path, *keys: str) -> dict[str, Any]:
    damaged = InputError(f"{path} is damaged: it is cut short, or not one of ours")
    text = read_text(path)
    try:
        values: dict[str, Any] = json.loads(text)
        version = values["format_version"]
    except (ValueError, TypeError, KeyError):
        raise damaged from None
    SWEEP.check(version, path)
    if not values.keys() >= set(keys):
        raise damaged
    return values
