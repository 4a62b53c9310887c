"""Setting aside the results that the user's present code and networks did not give."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from card_agents.files.writing import new_numbered_folder
from card_agents.jobs.job import Job
from card_agents.jobs.storage import (
    CODE_OF,
    DIGESTS,
    RESULT,
    is_finished,
    read_json,
    read_sources,
)
from card_agents.jobs.user_code import changed_files
from card_agents.runs.run import CONFIG_FILE
from card_envs.games import OUR_GAMES
from card_envs.scene import counted

STALE = "stale"
_SUMMARIES = ("results.*", "runs.csv", "matrix.csv", "curves.csv", "curves.png", "*.svg", "*.pdf")


def set_aside(out: Path, jobs: Sequence[Job], started: Mapping[str, Mapping[str, Any]]) -> None:
    """Move stale work to a new folder under `stale/`. `started` has each job's old description."""
    causes = {job.name: _why_stale(job, out / job.name, started.get(job.name, {})) for job in jobs}
    if not (stale := [job for job in jobs if causes[job.name]]):
        return
    aside = new_numbered_folder(out / STALE)
    # The tables go first, so that none is left to show a figure whose run has gone.
    paths = [path for pattern in _SUMMARIES for path in out.glob(pattern)]
    for job in stale:
        # Where only an opponent has changed, the training still holds.
        is_our_game = job.describe().get("game") in [game.name for game in OUR_GAMES]
        keeps_training = is_our_game and (out / job.name / CONFIG_FILE).exists()
        paths.append(out / job.name / RESULT if keeps_training else out / job.name)
    for path in paths:
        (moved := aside / path.relative_to(out)).parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    reasons = "; ".join(dict.fromkeys(filter(None, causes.values())))
    count = counted(len(stale), "job")
    print(f"Moved {count} to {aside}, to run again: {reasons}", file=sys.stderr)


def _why_stale(job: Job, folder: Path, started: Mapping[str, Any]) -> str | None:
    digests = {key: value for key, value in job.describe().items() if key.startswith(DIGESTS)}
    changed = [key for key, value in digests.items() if started.get(key, value) != value]
    if not is_finished(folder):
        changed = [key for key in changed if key.startswith(CODE_OF) and folder.exists()]
    elif (sources := read_sources(folder)) is not None:
        changed += changed_files(sources)
    else:
        from card_agents.stored.sweeps import why_stale

        result = read_json(folder / RESULT, "game", "agent", "opponents")
        if cause := why_stale(result, bool(job.code.modules)):
            return cause
    return f"{changed[0]} has changed" if changed else None


def edited_meanwhile(out: Path, names: Sequence[str]) -> dict[str, str]:
    """If these jobs ran different versions of a file: each job of an old version, and the file."""
    sources = {name: read_sources(out / name) or {} for name in names}
    versions = {(key, each["sha256"]) for own in sources.values() for key, each in own.items()}
    if len(versions) == len(dict(versions)):
        return {}
    return {name: files[0] for name in names if (files := changed_files(sources[name]))}
