"""The jobs of a sweep: a training run, or some parts of an evaluation."""

import dataclasses
import hashlib
import math
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from card_agents.evaluation.protocol import Evaluation, plan
from card_agents.evaluation.result import Result
from card_agents.jobs.job import one_torch_thread
from card_agents.jobs.storage import (
    CODE_OF,
    NETWORK_OF,
    Files,
    is_finished,
    write_files,
    write_result,
)
from card_agents.jobs.user_code import UserCode, digest_of_game
from card_agents.learning import Config, train
from card_agents.registry import AgentName, parse_name
from card_agents.runs.run import CONFIG_FILE, files_to_play
from card_envs.games import Game, find_game

_MOST_JOBS_OF_AN_EVALUATION = 512


@dataclasses.dataclass(frozen=True)
class PackedRuns:
    """The runs that a job's agents play by. They travel with it to a worker's disk."""

    runs: Mapping[str, tuple[AgentName, Files]]  # By the agent's name, as the user gave it.

    @classmethod
    def pack(cls, agents: Sequence[Any], game: Game) -> "PackedRuns":
        runs = {}
        for agent in agents:
            if folder := (name := parse_name(agent, game)).run:
                runs[agent] = name, files_to_play(folder)
        return cls(runs)

    def describe(self) -> dict[str, str]:
        digests = {}
        for agent, (name, files) in self.runs.items():
            digests[NETWORK_OF + name.settings.get("run", agent)] = _digest(files)
        return digests

    @contextmanager
    def unpacked(self) -> Iterator[dict[Any, str]]:
        """For each agent's name, the name of its copy on this machine."""
        with tempfile.TemporaryDirectory() as scratch:
            copies = {}
            for number, (agent, (name, files)) in enumerate(self.runs.items()):
                write_files(folder := Path(scratch, str(number)), files)
                copies[agent] = name.with_run_at(str(folder))
            yield copies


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
            agent, *opponents = (copies.get(each, each) for each in (some.agent, *some.opponents))
            here = dataclasses.replace(some, agent=agent, opponents=tuple(opponents))
            write_result(folder, _play(here, copies), self.code.sources())


@dataclasses.dataclass(frozen=True)
class TrainingJob:
    """One run, and its evaluation."""

    name: str
    config: Config
    opponents: tuple[str, ...]
    first_deal: int
    packed_runs: PackedRuns
    code: UserCode
    copies: Files  # Of the runs that the config names, as the run's folder holds them.

    @property
    def cpus(self) -> int:
        return self.config.threads

    def describe(self) -> dict[str, Any]:
        config = self.config
        about: dict[str, Any] = {"opponents": self.opponents, "first_deal": self.first_deal}
        if digest := digest_of_game(config.game):  # An unfinished run has no result to hold it.
            about[f"{CODE_OF}{config.game.name}"] = digest
        if self.copies:  # Other runs would be another experiment, so a change is refused.
            about["the digest of the runs that its config names"] = _digest(self.copies)
        return config.flat() | about | self.packed_runs.describe()

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        config = self.config
        if self.copies:
            write_files(folder, {CONFIG_FILE: config.as_toml().encode(), **self.copies})
        with self.code.watched(), self.packed_runs.unpacked() as copies:
            train(config, folder, resume=True, on_checkpoint=on_checkpoint)
            evaluation = plan(
                folder,
                config.game.name,
                config.eval_games,
                opponents=[copies.get(each, each) for each in self.opponents] or None,
                first_deal=self.first_deal,
            )
            result = _play(evaluation, copies | {self.name: str(folder)})
            write_result(folder, result, self.code.sources())


def _digest(files: Files) -> str:
    return hashlib.sha256(b"".join(files.values())).hexdigest()[:12]


def _play(evaluation: Evaluation, copies: Mapping[Any, str]) -> Result:
    """The result has the names that the user gave, not those of this machine's copies."""
    with one_torch_thread():
        result = evaluation.run()
    given = {copy: name for name, copy in copies.items()}
    agent, *opponents = (given.get(each, each) for each in (result.agent, *result.opponents))
    return dataclasses.replace(result, agent=agent, opponents=opponents)
