"""The job that plays some parts of an evaluation."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from card_agents.agent.teams import TEAM_MARK
from card_agents.evaluation.lineup import identity_of
from card_agents.evaluation.protocol import Evaluation
from card_agents.evaluation.result import Result
from card_agents.evaluation.table import Watcher
from card_agents.jobs.job import one_torch_thread
from card_agents.jobs.packed_runs import PackedRuns
from card_agents.jobs.storage import is_finished, write_result
from card_agents.jobs.user_code import UserCode
from card_envs.games import find_game

_MOST_JOBS_OF_AN_EVALUATION = 512


@dataclasses.dataclass(frozen=True)
class EvaluationJob:
    """Some of an evaluation's parts."""

    name: str
    evaluation: Evaluation
    packed_runs: PackedRuns
    code: UserCode
    cpus: int = 1

    @classmethod
    def for_folder(cls, out: Path, name: str, whole: Evaluation) -> list["EvaluationJob"]:
        """An evaluation's jobs. A sweep that was started with the parts of version 1 keeps them."""
        jobs = cls.split(name, whole)
        finished = {f"{name}/{each.name}" for each in (out / name).glob("*") if is_finished(each)}
        if not (others := finished - {job.name for job in jobs}):
            return jobs
        from card_agents.stored.sweeps import split_of_version_1

        deals = range(whole.parts[0].start, whole.parts[-1].stop)
        old_parts = split_of_version_1(deals, len(whole.opponents) + 1, whole.slow)
        old_jobs = cls.split(name, dataclasses.replace(whole, parts=old_parts))
        return old_jobs if any(job.name in others for job in old_jobs) else jobs

    @classmethod
    def split(cls, name: str, whole: Evaluation) -> list["EvaluationJob"]:
        agents, game = [whole.agent, *whole.opponents], find_game(whole.game)
        packed_runs, code = PackedRuns.pack(agents, game), UserCode.of(agents, game)
        # The jobs build their agents again, while the files that those read are noted.
        whole = whole.with_new_agents()
        size, jobs = math.ceil(len(whole.parts) / _MOST_JOBS_OF_AN_EVALUATION), []
        for start in range(0, len(whole.parts), size):
            parts = whole.parts[start : start + size]
            some = dataclasses.replace(whole, parts=parts)
            deals = f"deals-{parts[0][0]}-{parts[-1][-1]}"
            jobs.append(cls(f"{name}/{deals}", some, packed_runs, code))
        return jobs

    def describe(self) -> dict[str, Any]:
        some = self.evaluation
        about = {name: getattr(some, name) for name in ("game", "agent", "opponents", "seed")}
        if some.loop_guard is not None:
            about["loop_guard"] = some.loop_guard
        return about | some.options | self.packed_runs.describe()

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        some = self.evaluation
        with self.code.watched(), self.packed_runs.unpacked() as copies:
            given = some.agent, *some.opponents
            agent, *opponents = (copies.get(identity_of(each), each) for each in given)
            here = dataclasses.replace(some, agent=agent, opponents=tuple(opponents))
            write_result(folder, self.play(here, copies, folder), self.code.sources())

    def play(self, here: Evaluation, copies: Mapping[Any, str], folder: Path) -> Result:
        """A subclass may measure more, and keep it in the job's folder."""
        return play_copies(here, copies)


def play_copies(
    evaluation: Evaluation, copies: Mapping[Any, str], watcher: Watcher | None = None
) -> Result:
    """The result has the names that the user gave, not those of this machine's copies."""
    with one_torch_thread():
        result = evaluation.run(watcher)
    given = {copy: str(name) for name, copy in copies.items()}

    def as_given(name: str) -> str:
        own, mark, team = name.partition(TEAM_MARK)
        return given.get(own, own) + mark + team

    agent, *opponents = map(as_given, (result.agent, *result.opponents))
    return dataclasses.replace(result, agent=agent, opponents=opponents)
