"""The report of a folder of the suite's version 1, on that version's own scale."""

import json
import warnings
from pathlib import Path
from typing import Any

from card_agents.files.formats import SUITE
from card_agents.files.reading import read_text
from card_agents.jobs.storage import MANIFEST, is_finished, read_json, read_result
from card_agents.suite.references import SuiteRun
from card_agents.suite.specs import MEMORY, PLAY, TEST, TaskSpec
from card_agents.suite.summary import Protocol, figures
from card_envs.errors import InputError

# Each id's opponents and games, and the returns of `random` and `heuristic`.
_PLAY = {
    "KlondikeNoRepeat-v0": ((), 2000, 0.0772, 0.1953),
    "FreeCellSupermoveNoRepeat-v0": ((), 1000, 0.0559, 0.6579),
    "Golf-v0": ((), 10_000, 0.7453, 0.8235),
    "LaBelleLucie-v0": ((), 10_000, 0.3775, 0.6215),
    "GoFish-v0": (("random",), 20_000, -0.0002, 0.3851),
    "FanTan-v0": (("heuristic",), 20_000, -2.6262, 0.0),
    "FiftyTwoBluff-v0": (("heuristic",), 20_000, -2.5231, 0.0),
}
_RAW = "KlondikeRawNoRepeat-v0", "GolfRaw-v0", "GoFishRaw-v0", "FanTanRaw-v0"


def _task(name: str) -> TaskSpec:
    opponents, games, zero, one = _PLAY[name.replace("Raw", "")]
    track = MEMORY if name in _RAW else PLAY
    return TaskSpec(name, name, track=track, opponents=opponents, games=games, zero=zero, one=one)


def is_in(out: Path) -> bool:
    manifest = out / MANIFEST
    return manifest.exists() and read_json(manifest, "kind")["kind"] == "the suite's runs"


def figures_in(out: Path) -> dict[str, Any]:
    """Of the runs in its latest report, or of all its finished runs if it has no report."""
    runs, failures, steps = _reported(out) if (out / "results.json").exists() else _finished(out)
    warnings.warn(
        f"{out} is of the suite's version 1, so this is its report, and nothing is trained. "
        "To run version 2, give a new folder",
        stacklevel=1,
    )
    names = {run.task for run in runs} | {each["task"] for each in failures}
    tasks = [_task(name) for name in (*_PLAY, *_RAW) if name in names]
    algorithms = [*(run.algorithm for run in runs), *(each["algorithm"] for each in failures)]
    protocol = Protocol(list(dict.fromkeys(algorithms)), tasks, steps, TEST)
    notes = ["Random play scores 0, and the agent heuristic scores 1."]
    if stored := dict.fromkeys(run.algorithm for run in runs if run.stored):
        notes.append(f"Stored runs are used for {', '.join(stored)}.")
    if overspent := [run for run in runs if run.steps_spent > steps]:
        culprits = ", ".join(dict.fromkeys(run.algorithm for run in overspent))
        most = max(run.steps_spent for run in overspent)
        notes.append(
            f"Overspent: {len(overspent)} of the runs of {culprits}, with up to {most:,} steps."
        )
    whole = figures(protocol, runs, failures, {})
    for run in whole["runs"]:
        run["overspent"] = run["steps_spent"] > steps
    return whole | {"suite_version": 1, "stored": {}, "notes": notes}


def _reported(out: Path) -> tuple[list[SuiteRun], list[dict[str, Any]], int]:
    path, fields = out / "results.json", (*SuiteRun._fields[:8], "stored")
    try:
        whole = json.loads(read_text(path))
        runs = [SuiteRun(**{name: run[name] for name in fields}) for run in whole["runs"]]
        version, failures, steps = whole[SUITE.key], whole["failures"], whole["steps"]
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{path} is damaged: delete it, and it is made from the runs") from None
    SUITE.check(version, path)
    return runs, failures, steps


def _finished(out: Path) -> tuple[list[SuiteRun], list[dict[str, Any]], int]:
    runs, budgets = [], set()
    for name, job in read_json(out / MANIFEST, "jobs")["jobs"].items():
        if is_finished(out / name):
            *_, task, seed = name.split("/")
            result = read_result(out / name)
            training = read_json(out / name / "training.json", "steps_spent", "seconds")
            found = result.mean_return, result.win_rate, result.won.size
            spent = training["steps_spent"], training["seconds"]
            runs.append(
                SuiteRun(job["algorithm"], task, int(seed.removeprefix("seed-")), *found, *spent)
            )
            budgets.add(job["steps"])
    if len(budgets) != 1:
        fault = "runs with different budgets" if budgets else "no finished run"
        raise InputError(f"{out} is of the suite's version 1, and has no report and {fault}")
    return runs, [], budgets.pop()
