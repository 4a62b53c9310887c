"""The reference learners' runs, which are stored so that nobody has to repeat them."""

import json
from pathlib import Path
from typing import NamedTuple

from card_agents.files.reading import read_text
from card_agents.suite.tasks import VERSION

REFERENCES = ("ppo", "dqn", "recurrent_ppo")
PATH = Path(__file__).with_name("references.json")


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
    whole = json.loads(read_text(PATH))
    if (whole["suite_version"], whole["steps"]) != (VERSION, steps):
        return []
    rows = (dict(zip(whole["columns"], values, strict=True)) for values in whole["runs"])
    return [SuiteRun(**row, stored=True) for row in rows]
