"""The pieces of a sweep. Each gives the same result wherever and however often it is started."""

import dataclasses
import hashlib
import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from card_agents.evaluation.parts import split_of_version_1
from card_agents.evaluation.protocol import Evaluation, plan
from card_agents.evaluation.result import Result
from card_agents.learning import Config, train
from card_agents.learning.run import CONFIG, Run
from card_agents.registry import parse_name
from card_agents.sweeps.storage import (
    CODE_OF,
    NETWORK_OF,
    Files,
    is_finished,
    write_files,
    write_result,
)
from card_agents.sweeps.user_code import UserCode, digest_of_game
from card_envs.games import Game, find_game

_MOST_JOBS_OF_AN_EVALUATION = 512


class Job(Protocol):
    @property
    def name(self) -> str:
        """Its folder, within the sweep's."""

    @property
    def cpus(self) -> int: ...

    @property
    def code(self) -> UserCode: ...

    def describe(self) -> dict[str, Any]:
        """All that decides its result."""

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        """Go on from what the folder holds, and end by writing the result there."""


@dataclasses.dataclass(frozen=True)
class PackedRuns:
    """The trained agents that a job needs, by folder, since a worker may have another disk."""

    runs: Mapping[str, Files]

    @classmethod
    def pack(cls, agents: list[Any], game: Game) -> "PackedRuns":
        runs = {}
        for agent in agents:
            name = parse_name(agent, game)
            if folder := name.run:
                given = name.settings.get("run", agent)
                paths = [folder / CONFIG, *Run(folder).checkpoints()[-1:]]
                runs[given] = {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}
        return cls(runs)

    def describe(self) -> dict[str, str]:
        return {
            f"{NETWORK_OF}{agent}": hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
            for agent, files in self.runs.items()
        }

    @contextmanager
    def unpacked(self) -> Iterator[dict[Any, str]]:
        """Where each folder is on this machine."""
        with tempfile.TemporaryDirectory() as scratch:
            places = {agent: str(Path(scratch, str(n))) for n, agent in enumerate(self.runs)}
            for agent, files in self.runs.items():
                write_files(Path(places[agent]), files)
            yield places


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
        deals = range(whole.parts[0].start, whole.parts[-1].stop)
        old_parts = split_of_version_1(deals, len(whole.opponents) + 1, whole.slow)
        jobs = cls.split(name, whole)
        if old_parts == whole.parts:
            return jobs
        old_jobs = cls.split(name, dataclasses.replace(whole, parts=old_parts))
        only_old = {job.name for job in old_jobs} - {job.name for job in jobs}
        return old_jobs if any(is_finished(out / each) for each in only_old) else jobs

    @classmethod
    def split(cls, name: str, whole: Evaluation) -> list["EvaluationJob"]:
        agents, game = [whole.agent, *whole.opponents], find_game(whole.game)
        packed_runs, code = PackedRuns.pack(agents, game), UserCode.of(agents, game)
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
        with self.code.watched(), self.packed_runs.unpacked() as places:
            agent, *opponents = (
                with_runs_at(each, some.game, places) for each in (some.agent, *some.opponents)
            )
            here = dataclasses.replace(some, agent=agent, opponents=tuple(opponents))
            write_result(folder, _play(here, places), self.code.sources())


@dataclasses.dataclass(frozen=True)
class TrainingJob:
    """One run, and its evaluation."""

    name: str
    values: dict[str, Any]  # Its config's.
    opponents: tuple[str, ...]
    first_deal: int
    packed_runs: PackedRuns
    code: UserCode

    @property
    def config(self) -> Config:
        return Config.of(self.values)

    @property
    def cpus(self) -> int:
        return self.config.threads

    def describe(self) -> dict[str, Any]:
        config = self.config
        about: dict[str, Any] = {"opponents": self.opponents, "first_deal": self.first_deal}
        if digest := digest_of_game(config.game):  # An unfinished run has no result to hold it.
            about[f"{CODE_OF}{config.game.name}"] = digest
        return config.flat() | about | self.packed_runs.describe()

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        config = self.config
        with self.code.watched(), self.packed_runs.unpacked() as places:
            train(config, folder, resume=True, on_checkpoint=on_checkpoint)
            evaluation = plan(
                folder,
                config.game.name,
                config.eval_games,
                opponents=[places.get(each, each) for each in self.opponents] or None,
                first_deal=self.first_deal,
            )
            result = _play(evaluation, places | {self.name: str(folder)})
            write_result(folder, result, self.code.sources())


def descriptions(jobs: Sequence[Job]) -> dict[str, dict[str, Any]]:
    """Each job's description, as it reads after a trip through JSON."""
    found: dict[str, dict[str, Any]] = json.loads(json.dumps({j.name: j.describe() for j in jobs}))
    return found


def with_runs_at(agent: Any, game: str, places: dict[Any, str]) -> Any:
    name = parse_name(agent, find_game(game))
    given = name.settings.get("run", agent)
    return name.with_run_at(places[given]) if name.run and given in places else agent


def _play(evaluation: Evaluation, places: Mapping[Any, str]) -> Result:
    """The result under the names that the user gave, not those of this machine's copies."""
    with one_torch_thread():
        result = evaluation.run()
    names = {place: str(name) for name, place in places.items()}
    agent, *opponents = (
        with_runs_at(each, result.game, names) for each in (result.agent, *result.opponents)
    )
    return dataclasses.replace(result, agent=agent, opponents=opponents)


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """A Ray worker has one, and sums may round differently on more."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
