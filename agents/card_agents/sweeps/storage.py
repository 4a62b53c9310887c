"""A sweep's folder: what it was asked to do, and a folder for each job."""

import dataclasses
import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.evaluation.result import Result
from card_agents.loop_guard import can_loop
from card_agents.registry import IMPORT_NAME
from card_agents.storage import SWEEP, replacing, write_text
from card_envs.errors import InputError
from card_envs.games import find_game

MANIFEST, RESULT = "sweep.json", "result.json"
Files = dict[str, bytes]
# What a job had that was noted before there was such a key.
_LATER_KEYS = {
    "observation": "features",
    "options.observation": "features",
    "session_games": 1,
    "options.session_games": 1,
}


def claim(folder: Path, kind: str, jobs: Mapping[str, Mapping[str, Any]]) -> None:
    """Note the jobs in a new folder, or check them against those that the folder was used for."""
    known: dict[str, Any] = {}
    if (folder / MANIFEST).exists():
        manifest = read_json(folder / MANIFEST, "kind", "jobs")
        known = manifest["jobs"]
        if manifest["kind"] != kind:
            raise InputError(f"{folder} holds a sweep of {manifest['kind']}: choose another --out")
    elif folder.exists() and any(path.name[0] != "." for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty: a sweep needs a folder of its own")
    for name, asked in jobs.items():
        # A job that has left nothing may be asked for anew, as after a slip in the command.
        before = known.get(name, asked) if (folder / name).exists() else asked
        before = {key: _LATER_KEYS[key] for key in asked.keys() & _LATER_KEYS} | dict(before)
        for key in {**before, **asked}:
            if before.get(key) != asked.get(key):
                raise InputError(
                    f"{folder / name} was started with {key} = {before.get(key)!r}, so it cannot "
                    f"go on with {asked.get(key)!r}: choose another --out"
                )
    write_json(folder / MANIFEST, {"kind": kind, "jobs": {**known, **jobs}})


def is_finished(folder: Path) -> bool:
    return (folder / RESULT).exists()


def write_result(folder: Path, result: Result) -> None:
    fields = result.__getstate__().items()
    values = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in fields}
    values.pop("luck", None)  # A sweep measures none.
    write_json(folder / RESULT, values)


def read_result(folder: Path) -> Result:
    needed = [f.name for f in dataclasses.fields(Result) if f.default is dataclasses.MISSING]
    stored = read_json(folder / RESULT, *needed)
    values = {name: stored[name] for name in needed}
    # Where none is stored, our own agents had the guard, and those that were imported had not.
    was_guarded = stored["agent"] != "random" and not IMPORT_NAME.fullmatch(stored["agent"])
    values["loop_guard"] = stored.get("loop_guard", was_guarded)
    for name in ("deals", "won", "returns", "steps", "truncated"):
        values[name] = np.array(values[name])
    result = Result(**values)
    if "loop_guard" not in stored and (cause := _why_outdated(result)):
        warnings.warn(
            f"this sweep holds games of {result.agent} from an earlier card-envs, in which "
            f"{cause}. For right figures, run it in a new folder",
            stacklevel=1,  # From one place, so that it is shown once.
        )
    return result


def _why_outdated(result: Result) -> str | None:
    """What was wrong in version 1 with games like these."""
    names = [result.agent, *result.opponents]
    ours = {name.split(",")[0] for name in names}
    has_imported = any(map(IMPORT_NAME.fullmatch, names))
    if "oracle" in ours:
        return "the oracle did not bring home the most cards"
    if result.opponents and "search" in ours:
        return "a search's worlds had the wrong odds"
    if not result.opponents and ours & {"learned", "search"}:
        return "a solitaire's agent of that name was a weaker one"
    if result.opponents and has_imported:
        return "an agent with memory could see its opponents' hands"
    if has_imported and can_loop(find_game(result.game).options(**result.options)):
        return "only our own agents had the loop guard"
    return None


def read_files(folder: Path) -> Files:
    """A job's files, without the hidden ones, which are locks and drafts."""
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Files) -> None:
    """In an order that leaves a job fit to resume at any point: config, checkpoints, result."""
    for name in sorted(files, key=lambda name: (name == RESULT, name.count("/"), name)):
        with replacing(folder / name) as draft:
            draft.write_bytes(files[name])


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({**SWEEP.label, **values}) + "\n")


def read_json(path: Path, *keys: str) -> dict[str, Any]:
    damaged = InputError(f"{path} is damaged: it is cut short, or not one of ours")
    try:
        values: dict[str, Any] = json.loads(path.read_bytes())
        version = values["format_version"]
    except (ValueError, TypeError, KeyError):
        raise damaged from None
    SWEEP.check(version, path)
    if not values.keys() >= set(keys):
        raise damaged
    return values
