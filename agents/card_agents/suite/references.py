"""The reference learners' runs, which are stored so that nobody has to repeat them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from card_agents.files.formats import SUITE
from card_agents.files.reading import read_text
from card_agents.files.writing import write_text
from card_agents.suite.tasks import STEPS, VERSION

REFERENCES = ("ppo", "dqn", "recurrent_ppo")
_PATH = Path(__file__).with_name("references.json")


class SuiteRun(NamedTuple):
    """One seed of one algorithm on one task."""

    algorithm: str
    task: str
    seed: int
    mean_return: float
    win_rate: float
    games: int
    steps_spent: int
    seconds: float  # Of training, by the clock.
    stored: bool = False


def stored_runs(steps: int) -> list[SuiteRun]:
    """Those that had this budget."""
    whole = json.loads(read_text(_PATH))
    if (whole["suite_version"], whole["steps"]) != (VERSION, steps):
        return []
    rows = (dict(zip(whole["columns"], values, strict=True)) for values in whole["runs"])
    return [SuiteRun(**row, stored=True) for row in rows]


def store(runs: Iterable[SuiteRun], versions: dict[str, str]) -> None:
    about = {**SUITE.label, "suite_version": VERSION, "steps": STEPS, "versions": versions}
    about["columns"] = SuiteRun._fields[:-1]
    lines = ",\n".join(json.dumps(run[:-1]) for run in runs)
    write_text(_PATH, f'{json.dumps(about).removesuffix("}")}, "runs": [\n{lines}\n]}}\n')
