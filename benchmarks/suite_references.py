"""The reference algorithms' results, from the runs that are stored with the suite."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from card_agents import run_suite
from card_agents.evaluation.result import versions
from card_agents.files.formats import SUITE
from card_agents.files.tables import TextTable, markdown_table
from card_agents.files.writing import write_text
from card_agents.stats.figures import with_interval
from card_agents.stats.intervals import over_seeds
from card_agents.suite import plots, references, summary, tables
from card_agents.suite.references import REFERENCES, SuiteRun
from card_agents.suite.specs import STEPS, TEST, TUNE, VERSION, find_tasks, our_tasks
from shared.cells import estimate
from shared.manual import Bench, benchmark, with_hardware
from shared.plotting import save

STORE = click.Option(
    ["--store"],
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="For scores: first store the references' runs in this folder of `card-envs suite`.",
)
_COLUMNS = SuiteRun._fields[:-2]


def runs_in(folder: Path) -> tuple[str, list[SuiteRun]]:
    """A folder's split, and its new runs. Only a run on the tuning deals may have settings."""
    whole = json.loads((folder / "results.json").read_bytes())
    if (whole["suite_version"], whole["steps"], whole["own_tasks"]) != (VERSION, STEPS, False):
        raise click.ClickException(f"{folder} must be of the suite's own tasks and budget")
    names = [task["name"] for task in whole["tasks"]]
    for task, ours in zip(whole["tasks"], find_tasks(names), strict=True):
        if (task["options"], task["games"]) != (ours.options, ours.games):
            raise click.ClickException(f"{folder} has another {ours.name} than the suite")
    ends = {task["name"]: (task["zero"], task["one"] - task["zero"]) for task in whole["tasks"]}
    runs = []
    for run in whole["runs"]:
        label = whole["names"].get(run["algorithm"], run["algorithm"])
        name = label.split(",")[0] if whole["split"] == TUNE else label
        if name in REFERENCES and not run["stored"]:
            zero, span = ends[run["task"]]
            curve = [
                [each["steps"], round(zero + span * each["score"], 5), each["steps_spent"]]
                for each in (run["curve"] if whole["split"] == TEST else ())
            ]
            values = {k: round(v, 5) if isinstance(v := run[k], float) else v for k in _COLUMNS}
            runs.append(SuiteRun(**values | {"algorithm": label, "curve": curve}))
    return whole["split"], runs


def store(folders: Sequence[Path], path: Path) -> None:
    """A new run takes the place of a stored one. The file has a line for each."""
    runs = {s: {run[:3]: run for run in references.stored_runs(s, path)} for s in (TEST, TUNE)}
    for split, new in map(runs_in, folders):
        runs[split] |= {run[:3]: run for run in new}
    about = {**SUITE.label, "suite_version": VERSION, "steps": STEPS, "columns": _COLUMNS}
    about["versions"] = versions("torch", "gymnasium", "sb3-contrib")
    text = json.dumps(about).removesuffix("}")
    for split, by_key in runs.items():
        lines = ",\n".join(json.dumps(by_key[key][: len(_COLUMNS)]) for key in sorted(by_key))
        text += f', "{split}": [\n{lines}\n]'
    write_text(path, text + "}\n")


def stored_figures() -> dict[str, Any]:
    protocol = summary.Protocol(REFERENCES, our_tasks(), STEPS, TEST)
    return summary.figures(protocol, references.stored_runs(), [], {})


def as_markdown(table: TextTable) -> str:
    names = {*REFERENCES, *(task.name for task in our_tasks())}
    heading, *rows = ([f"`{cell}`" if cell in names else cell for cell in row] for row in table)
    return markdown_table(heading, rows)


def scores(bench: Bench) -> str:
    if folders := bench.given["store"]:
        store(folders, bench.destination(references.PATH))
    whole = stored_figures()
    table = tables.by_task(whole, "score")
    for measure, label in {"score_at_a_tenth": "at a tenth", "area": "of the area"}.items():
        (row,) = [row for row in tables.by_task(whole, measure) if row[0] == "IQM, all tasks"]
        table.append([f"IQM {label}, all tasks", *row[1:]])
    own = [[run for run in whole["runs"] if run["algorithm"] == name] for name in REFERENCES]
    seeds = [len({run["seed"] for run in runs}) for runs in own]
    minutes = [sum(run["seconds"] for run in runs) / 60 for runs in own]
    table.append(["seeds", *map(str, seeds)])
    table.append(["minutes to train one seed", *(f"{m:.0f}" for m in np.divide(minutes, seeds))])
    save(plots.curves(whole), bench.picture("suite-curves.svg"))
    return as_markdown(table)


def self_play(bench: Bench) -> str:
    return as_markdown(tables.self_play(stored_figures()))


def difficulty(bench: Bench) -> str:
    rows, by_task = [], stored_figures()["by_task"]
    for task in our_tasks():
        best = max((row for row in by_task if row["task"] == task.name), key=lambda r: r["score"])
        (early,) = [point for point in best["curve"] if point["steps"] == STEPS // 100]
        cells = (with_interval(each, "score", "z.2f") for each in (early, best))
        rows.append([task.name, best["algorithm"], *cells])
    return as_markdown([["task", "best reference", "at a hundredth", "at the budget"], *rows])


def memory(bench: Bench) -> str:
    runs, rows = stored_figures()["runs"], []

    def of(algorithm: str, task: str) -> Any:
        own = (run for run in runs if (run["algorithm"], run["task"]) == (algorithm, task))
        return np.array([run["score"] for run in own])

    for task in (task for task in our_tasks() if task.twin):
        floor, ceiling = of("fast_ppo", task.name), of("fast_ppo", task.twin)
        between, gap = of("fast_ppo_memory", task.name), ceiling.mean() - floor.mean()
        spread = max(floor.std(ddof=1), ceiling.std(ddof=1))
        means = (f"{each.mean():.2f}" for each in (floor, between, ceiling))
        closed = estimate(*over_seeds((between - floor.mean()) / gap), ".0%")
        rows.append([task.name, *means, f"{gap / spread:.0f}", closed])
    heading = "floor", "with memory", "ceiling", "gap, in standard errors of a seed", "gap closed"
    return as_markdown([["task", *heading], *rows])


def tuning(bench: Bench) -> str:
    tasks, rows = {task.name: task for task in our_tasks()}, []
    for name in REFERENCES:
        by_rate: dict[float, list[float]] = {}
        for run in references.stored_runs(TUNE):
            if run.algorithm.startswith(f"{name},"):
                rate = float(run.algorithm.partition("learning_rate=")[2])
                by_rate.setdefault(rate, []).append(tasks[run.task].score(run.outcome))
        means = {rate: np.mean(own) for rate, own in sorted(by_rate.items())}
        tried = "; ".join(f"{rate:g}: {mean:.3f}" for rate, mean in means.items())
        rows.append([name, tried, f"{max(means, key=means.get):g}"])
    return as_markdown([["reference", "learning rate: mean score", "chosen"], *rows])


def minutes(bench: Bench) -> str:
    """By the clock, with the start of Ray, the scoring of all points, and the report."""
    tiny = {"tasks": "Golf-v0", "steps": 1000}
    asked = bench.size({"cpus": 2}, tiny=tiny)
    start = time.perf_counter()
    whole = run_suite("fast_ppo", bench.folder / "timed", seeds=1, retrain=True, **asked)
    seconds = time.perf_counter() - start
    own = [run for run in whole["runs"] if not run["stored"]]
    if whole["failures"] or seconds < sum(run["seconds"] for run in own) / 2:
        raise click.ClickException("a run has failed, or was not trained anew: use a new --out")
    row = [str(len(own)), "2", f"{seconds / 60:.1f}"]
    return with_hardware(markdown_table(["runs of `fast_ppo`", "cores", "minutes"], [row]))


BLOCKS = {
    "scores": scores,
    "self-play": self_play,
    "difficulty": difficulty,
    "memory": memory,
    "tuning": tuning,
    "minutes": minutes,
}
main = benchmark(__file__, __doc__, BLOCKS, STORE)

if __name__ == "__main__":
    main()
