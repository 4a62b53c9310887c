"""The figures that are stored with the suite.

python benchmarks/suite_references.py anchors          # each task's scores 0 and 1
python benchmarks/suite_references.py store runs/refs  # after `card-envs suite --retrain`
"""

import argparse
import itertools
import json
from pathlib import Path

import numpy as np

from card_agents.evaluation.result import versions
from card_agents.suite.references import REFERENCES, Run, store
from card_agents.suite.tasks import STEPS, TASKS

SEEDS = 3
PASSES = 10  # Over the held-out deals, since random play and the opponents have their own chance.


def measure_anchors() -> None:
    for task in TASKS:
        means = [
            np.mean([task.evaluation(agent, seed).run().mean_return for seed in range(PASSES)])
            for agent in ("random", "heuristic")
        ]
        print(f"{task.name}: random {means[0]:.4f}, heuristic {means[1]:.4f}", flush=True)


def store_runs(folder: Path) -> None:
    whole = json.loads((folder / "results.json").read_bytes())
    runs = [Run(*(run[name] for name in Run._fields)) for run in whole["runs"]]
    references = [run for run in runs if run.algorithm in REFERENCES and not run.stored]
    found = {(run.algorithm, run.task, run.seed) for run in references}
    wanted = set(itertools.product(REFERENCES, [task.name for task in TASKS], range(SEEDS)))
    if whole["steps"] != STEPS or found != wanted:
        raise SystemExit(f"{folder} must hold {SEEDS} new seeds of each reference on every task")
    store(references, versions("torch", "gymnasium", "sb3-contrib"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("anchors")
    commands.add_parser("store").add_argument("folder", type=Path)
    arguments = parser.parse_args()
    measure_anchors() if arguments.command == "anchors" else store_runs(arguments.folder)
