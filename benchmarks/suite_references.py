"""The suite's tasks and reference results, from the figures that are stored with the suite."""

import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np

from card_agents.evaluation.result import versions
from card_agents.files.formats import SUITE
from card_agents.files.tables import markdown_table
from card_agents.files.writing import write_text
from card_agents.stats.figures import with_interval
from card_agents.suite import references, summary
from card_agents.suite.references import REFERENCES, SuiteRun
from card_agents.suite.tasks import MEMORY, PLAY, STEPS, TASKS, VERSION, Request, TaskSpec
from card_envs.compiled import Array
from card_envs.games import find_preset
from shared.cells import estimate
from shared.manual import Bench, benchmark

SEEDS = 3
PASSES = 10  # Over the held-out deals, since random play and the opponents have their own chance.
FIXED_RULES: dict[str, Callable[[Array, Array], Array]] = {
    "lowest legal action": lambda _, masks: masks.argmax(axis=1),
    "highest legal action": lambda _, masks: masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1),
}
ANCHORS = click.Option(
    ["--anchors"], is_flag=True, help="For tasks: measure the returns that score 0 and 1."
)
STORE = click.Option(
    ["--store"],
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="For scores: first store the runs in this folder, from `card-envs suite --retrain`.",
)


def play_tasks(bench: Bench) -> list[TaskSpec]:
    games = (task._replace(games=bench.size(task.games, tiny=80)) for task in TASKS)
    return [task for task in games if task.track == PLAY]


def print_anchors(bench: Bench) -> None:
    for task in play_tasks(bench):
        for agent in ("random", "heuristic"):
            seeds = range(bench.size(PASSES, tiny=1))
            mean = np.mean([task.evaluation(agent, seed).run().mean_return for seed in seeds])
            click.echo(f"{task.name}: {agent} {mean:.4f}")


def tasks(bench: Bench) -> str:
    if bench.given["anchors"]:
        print_anchors(bench)
    raw = {find_preset(task.id)[0]: f"`{task.name}`" for task in TASKS if task.track == MEMORY}
    rows = [
        [
            f"`{task.name}`",
            raw.get(find_preset(task.id)[0], ""),
            f"`{task.opponents}`" if task.opponents else "",
            f"{task.games:,}",
            f"{task.random_return:g}",
            f"{task.reference_return:g}",
        ]
        for task in TASKS
        if task.track == PLAY
    ]
    anchors = "return that scores 0", "return that scores 1"
    return markdown_table(["play track", "memory track", "opponents", "games", *anchors], rows)


def new_runs(folder: Path) -> list[SuiteRun]:
    whole = json.loads((folder / "results.json").read_bytes())
    runs = [SuiteRun(*(run[name] for name in SuiteRun._fields)) for run in whole["runs"]]
    runs = [run for run in runs if run.algorithm in REFERENCES and not run.stored]
    found = {(run.algorithm, run.task, run.seed) for run in runs}
    wanted = set(itertools.product(REFERENCES, [task.name for task in TASKS], range(SEEDS)))
    if whole["steps"] != STEPS or found != wanted:
        raise click.ClickException(
            f"{folder} must hold {SEEDS} new seeds of each reference on every task, "
            f"each of {STEPS:,} steps"
        )
    return runs


def store(runs: Sequence[SuiteRun]) -> None:
    """Replace the runs that ship with the package. The file has a line for each."""
    about = {**SUITE.label, "suite_version": VERSION, "steps": STEPS}
    about["versions"] = versions("torch", "gymnasium", "sb3-contrib")
    about["columns"] = SuiteRun._fields[:-1]
    heading = json.dumps(about).removesuffix("}")
    lines = ",\n".join(json.dumps(run[:-1]) for run in runs)
    write_text(references.PATH, f'{heading}, "runs": [\n{lines}\n]}}\n')


def _minutes_a_seed(runs: Sequence[SuiteRun], algorithm: str) -> str:
    return f"{sum(run.seconds for run in runs if run.algorithm == algorithm) / SEEDS / 60:.0f}"


def scores(bench: Bench) -> str:
    runs = references.stored_runs(STEPS)
    if folder := bench.given["store"]:
        runs = new_runs(folder)
        if not bench.tiny:
            store(runs)
    whole = summary.figures(Request(REFERENCES, TASKS, SEEDS, STEPS), runs, [])
    cells = {
        (row.get("task") or row["tasks"], row["algorithm"]): with_interval(row, "score", ".2f")
        for row in whole["by_task"] + whole["interquartile_means"]
    }
    labels = {task.name: f"`{task.name}`" for task in TASKS}
    labels |= {group: f"**IQM, {group} tasks**" for group in (PLAY, MEMORY, summary.ALL)}
    rows = [[label, *(cells[key, name] for name in REFERENCES)] for key, label in labels.items()]
    rows.append(["minutes to train one seed", *(_minutes_a_seed(runs, n) for n in REFERENCES)])
    return markdown_table(["score", *(f"`{name}`" for name in REFERENCES)], rows)


def fixed_rules(bench: Bench) -> str:
    """A fixed rule reads only the mask, so it scores the same in the memory track."""

    def cell(task: TaskSpec, rule: Callable[[Array, Array], Array]) -> str:
        figures = task.evaluation(rule, 0).run().summary()
        low, high = map(task.score, figures["mean_return_interval"])
        return estimate(task.score(figures["mean_return"]), (low, high), "z.2f")

    rows = (
        [f"`{task.name}`", *(cell(task, rule) for rule in FIXED_RULES.values())]
        for task in play_tasks(bench)
    )
    return markdown_table(["score", *FIXED_RULES], rows)


BLOCKS = {"tasks": tasks, "scores": scores, "fixed-rules": fixed_rules}
main = benchmark(__file__, __doc__, BLOCKS, ANCHORS, STORE)

if __name__ == "__main__":
    main()
