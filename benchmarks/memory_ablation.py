"""The suite's recurrent learner on a raw task, with both parts of its memory, one, and none."""

import functools

import click
import numpy as np
from scipy import stats

from card_agents.files.tables import markdown_table
from card_agents.jobs.running import Place
from card_agents.stats.intervals import over_seeds
from card_agents.suite.algorithms import recurrent_ppo
from card_agents.suite.running import run_suite
from card_agents.suite.tasks import STEPS, Request, find_tasks
from shared.cells import estimate
from shared.manual import Bench, benchmark

none = functools.partial(recurrent_ppo.train, keeps_state=False, action_decay=0)
state_only = functools.partial(recurrent_ppo.train, action_decay=0)
trace_only = functools.partial(recurrent_ppo.train, keeps_state=False)
LEARNERS = {
    "none": "memory_ablation:none",
    "the GRU's state": "memory_ablation:state_only",
    "the trace of its actions": "memory_ablation:trace_only",
    "both: `recurrent_ppo`": "recurrent_ppo",
}


def ablation(bench: Bench) -> str:
    (task,) = find_tasks(["GoFishRaw-v0"])
    task = bench.size(task, tiny=task._replace(games=80))
    seeds, steps = bench.size((6, STEPS), tiny=(2, 64))
    request = Request(list(LEARNERS.values()), [task], seeds, steps, retrain=True)
    whole = run_suite(request, bench.folder / "memory", Place(serial=True))
    if whole["failures"]:
        raise click.ClickException(whole["failures"][0]["traceback"])
    scores = {
        label: np.array([run["score"] for run in whole["runs"] if run["algorithm"] == learner])
        for label, learner in LEARNERS.items()
    }
    rows = []
    for label, own in scores.items():
        interval = stats.ttest_ind(own, scores["none"], equal_var=False).confidence_interval()
        lead = estimate(own.mean() - scores["none"].mean(), interval, ".3f")
        rows.append([label, estimate(*over_seeds(own), ".3f"), "" if label == "none" else lead])
    return markdown_table(["memory", "score", "lead over none"], rows)


BLOCKS = {"ablation": ablation}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
