"""The reference algorithms' runs, which are stored so that nobody has to repeat them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from card_agents.files.reading import read_text
from card_agents.suite.scoring import outcome_of
from card_agents.suite.specs import TEST, TUNE

REFERENCES = ("fast_ppo", "fast_ppo_memory", "ppo", "dqn")
PATH = Path(__file__).with_name("references.json")


class SuiteRun(NamedTuple):
    """One seed of one algorithm on one task."""

    algorithm: str  # With its settings.
    task: str
    seed: int
    mean_return: float
    win_rate: float
    games: int
    steps_spent: int
    seconds: float  # Of training, by the clock.
    curve: Sequence[Sequence[float]] = ()  # Each point, its outcome and the steps spent.
    exploitability: float | None = None
    agent: str | None = None  # Where it is kept in the suite's folder.
    stored: bool = False

    @property
    def outcome(self) -> float:
        return outcome_of(self.mean_return, self.exploitability)


def stored_runs(split: str = TEST, path: Path = PATH) -> list[SuiteRun]:
    """They are of our own tasks, with the usual budget."""
    whole = json.loads(read_text(path))
    rows = (dict(zip(whole["columns"], values, strict=True)) for values in whole[split])
    return [SuiteRun(**row, stored=True) for row in rows]


def settings_tried() -> dict[str, int]:
    """How many settings each reference was tuned among."""
    labels = {run.algorithm for run in stored_runs(TUNE)}
    return {name: sum(each.startswith(f"{name},") for each in labels) for name in REFERENCES}
