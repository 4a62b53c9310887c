"""The job of a ranking: one agent at a table of another, on some deals."""

import dataclasses
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.evaluation.protocol import TABLE_SEEDS, Evaluation
from card_agents.evaluation.result import Result
from card_agents.evaluation.table import Table, Watcher
from card_agents.jobs.allowance import Allowance
from card_agents.jobs.evaluation_job import EvaluationJob, play_copies
from card_agents.jobs.storage import read_json, write_json
from card_envs.compiled import Array

_DECISIONS = "decisions.json"


class _Scorer(Watcher):
    """Adds up each game's mean return, and pays for slow agents' decisions before they are made."""

    def __init__(self, evaluation: Evaluation, allowance: Allowance | None) -> None:
        self._deals = range(evaluation.parts[0].start, evaluation.parts[-1].stop)
        self._allowance = allowance
        self.table_means = np.zeros((len(self._deals), len(evaluation.opponents) + 1))
        self.slow_decisions = 0

    def dealt(self, table: Table, seeds: Sequence[int], deals: Sequence[int] | None) -> None:
        rows = np.array(seeds) - TABLE_SEEDS - self._deals.start
        self._cells = rows, table.seating[0].argmin()
        self._totals = np.zeros(table.seating.shape)
        self._pay_for_next_moves(table)

    def moved(self, table: Table, rows: Array) -> None:
        self._totals += table.step.rewards
        self._pay_for_next_moves(table)

    def ended(self, table: Table) -> None:
        self.table_means[self._cells] = self._totals.mean(axis=1)

    def _pay_for_next_moves(self, table: Table) -> None:
        if self._allowance is None:
            return
        is_slow = np.array([agent.slow for agent in table.agents])[table.seating[0]]
        if decisions := int(is_slow[table.step.player[~table.batch.finished]].sum()):
            self._allowance.spend(decisions)
            self.slow_decisions += decisions


@dataclasses.dataclass(frozen=True)
class PairJob(EvaluationJob):
    """The returns of its result are leads: the agent's return, less the mean of all seats."""

    allowance: Allowance | None = None  # Of decisions, if an agent is slow.

    @property
    def deals(self) -> int:
        return sum(map(len, self.evaluation.parts))

    def describe(self) -> dict[str, Any]:
        """The other settings are in its name, so that a folder can hold several rankings."""
        return self.packed_runs.describe()

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        # The agents are freed when this copy is. A ranking has thousands of jobs.
        own = dataclasses.replace(self, evaluation=self.evaluation.with_new_agents())
        with warnings.catch_warnings():
            # That was said once already, when the agents were checked.
            warnings.filterwarnings("ignore", ".* was (trained with|made for) ")
            EvaluationJob.run(own, folder, on_checkpoint)

    def play(self, here: Evaluation, copies: Mapping[Any, str], folder: Path) -> Result:
        result = play_copies(here, copies, scorer := _Scorer(here, self.allowance))
        if self.allowance:
            write_json(folder / _DECISIONS, {"slow_decisions": scorer.slow_decisions})
        return dataclasses.replace(result, returns=result.returns - scorer.table_means)


def slow_decisions(folder: Path) -> int:
    """How many decisions a finished job has asked of slow agents."""
    return int(read_json(folder / _DECISIONS, "slow_decisions")["slow_decisions"])
