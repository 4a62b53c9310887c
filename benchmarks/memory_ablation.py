"""The suite's recurrent learner on a raw task, with both parts of its memory, one, and none.

python benchmarks/memory_ablation.py
"""

import functools
from pathlib import Path

import click
import numpy as np
from scipy import stats

from card_agents.stats.intervals import over_seeds
from card_agents.suite.algorithms import recurrent_ppo
from card_agents.suite.running import Request, Work, gather
from card_agents.suite.tasks import STEPS, find_tasks
from card_agents.sweeps.running import Place
from card_agents.sweeps.storage import claimed

none = functools.partial(recurrent_ppo.train, keeps_state=False, action_decay=0)
state_only = functools.partial(recurrent_ppo.train, action_decay=0)
trace_only = functools.partial(recurrent_ppo.train, keeps_state=False)
LEARNERS = {
    "none": "memory_ablation:none",
    "the GRU's state": "memory_ablation:state_only",
    "the trace of its actions": "memory_ablation:trace_only",
    "both: `recurrent_ppo`": "recurrent_ppo",
}


@click.command(help=__doc__)
@click.option("--task", "name", default="GoFishRaw-v0", show_default=True)
@click.option("--seeds", type=click.IntRange(2), default=6, show_default=True)
@click.option("--out", type=Path, default="runs/memory", show_default=True)
def main(name: str, seeds: int, out: Path) -> None:
    (task,) = find_tasks([name])
    request = Request(list(LEARNERS.values()), [task], seeds, STEPS, retrain=True)
    with claimed(out):
        runs, failures = gather(Work.of(request), out, Place(serial=True))
    if failures:
        raise SystemExit(failures[0].traceback)
    scores = {
        label: np.array([task.score(run.mean_return) for run in runs if run.algorithm == learner])
        for label, learner in LEARNERS.items()
    }
    click.echo("| memory | score | lead over none |\n| --- | --- | --- |")
    for label, own in scores.items():
        mean, (low, high) = over_seeds(own)
        lead = own.mean() - scores["none"].mean()
        span = stats.ttest_ind(own, scores["none"], equal_var=False).confidence_interval()
        cell = "" if label == "none" else f"{lead:.3f} ({span.low:.3f} to {span.high:.3f})"
        click.echo(f"| {label} | {mean:.3f} ({low:.3f} to {high:.3f}) | {cell} |")


if __name__ == "__main__":
    main()
