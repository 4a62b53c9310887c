"""The suite's jobs: a method on a task with a seed, and the search for an end of a task's scale."""

import dataclasses
import importlib
import secrets
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from shutil import rmtree
from typing import Any

from card_agents.evaluation.result import Result
from card_agents.jobs.job import JobError, one_torch_thread
from card_agents.jobs.module_files import digest
from card_agents.jobs.packed_runs import PackedRuns
from card_agents.jobs.storage import CODE_OF, read_json, write_json, write_result
from card_agents.jobs.user_code import UserCode, digest_of_game
from card_agents.suite import anchors
from card_agents.suite.keeping import keep
from card_agents.suite.limits import BudgetSpentError
from card_agents.suite.methods import OURS, Method
from card_agents.suite.references import SuiteRun
from card_agents.suite.scoring import admitted, measure, outcome_of
from card_agents.suite.specs import VERSION, TaskSpec
from card_agents.suite.tasks import Task

_FIGURES = "training.json"


def _about(task: TaskSpec, *agents: Any) -> dict[str, Any]:
    """All of a task that decides a result. Its scale does not."""
    own = {key: getattr(task, key) for key in ("track", "opponents", "hide", "games")}
    own |= {"game": task.definition.name, "exploit_steps": task.exploit_steps}
    own |= {f"options.{name}": value for name, value in task.settled.as_dict().items()}
    own |= PackedRuns.pack([*task.opponents, *agents], task.definition).describe()
    if of_game := digest_of_game(task.definition):
        own[f"{CODE_OF}{task.definition.name}"] = of_game
    return {"suite_version": VERSION} | own


@contextmanager
def _running(code: UserCode, folder: Path) -> Iterator[None]:
    rmtree(folder, ignore_errors=True)  # What an unfinished try has left.
    folder.mkdir(parents=True)
    if str(code.folder) not in sys.path:  # A shared disk has the modules that were not sent.
        sys.path.append(str(code.folder))
    try:
        with code.watched(), chdir(Path.cwd()):  # To come back, if training moves away.
            for module in code.modules:  # On a worker too, this registers a game of the user's.
                importlib.import_module(module)
            yield
    except (Exception, SystemExit):
        if not any(path.is_file() for path in folder.rglob("*")):
            rmtree(folder)  # So that the run may be asked for anew, with other settings.
        raise JobError(traceback.format_exc()) from None


@dataclasses.dataclass(frozen=True)
class SuiteJob:
    method: Method
    code: UserCode
    task: TaskSpec
    steps: int
    split: str
    seed: int
    cpus: int = 1

    @property
    def name(self) -> str:
        return f"runs/{self.method.folder}/{self.task.name}/seed-{self.seed}"

    def describe(self) -> dict[str, Any]:
        own = {"algorithm": self.method.algorithm, "settings": dict(self.method.settings)}
        if self.method.function:  # Nothing tells whether its code has changed, so it may have.
            unknown = f"{CODE_OF}{self.method.algorithm} is in no module, and perhaps it"
            own[unknown] = secrets.token_hex()
        elif self.method.algorithm in OURS:  # Its file holds its default settings.
            own[f"{CODE_OF}{self.method.algorithm}"] = digest(self.method.file)
        return own | {"steps": self.steps} | _about(self.task)

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        folder = folder.absolute()
        with _running(self.code, folder):
            task = Task(self.task, self.steps, self.seed, self.split, folder / "files")
            task.folder.mkdir()
            train, shown = self.method.load(), task._checkpoints
            with one_torch_thread():
                start = time.perf_counter()
                try:
                    agent = train(task, self.seed, **self.method.settings)
                except BudgetSpentError:
                    if (agent := shown.latest) is None:
                        raise
                seconds = time.perf_counter() - start - shown.scoring_seconds
                player = admitted(agent, self.task, self.seed)
                found = measure(player, self.task, self.split, self.seed)
            sources = self.code.sources()
        figures = {"steps_spent": task.steps_spent, "seconds": round(seconds, 1)}
        points = shown.curve | {self.steps: (found.outcome, task.steps_spent)}
        curve = [(point, *points[point]) for point in sorted(points)]
        more = {"curve": curve, "exploitability": found.exploitability}
        write_json(folder / _FIGURES, figures | more | {"agent": keep(agent, self.task, folder)})
        write_result(folder, dataclasses.replace(found.result, agent=self.method.label), sources)

    def finished(self, folder: Path, result: Result) -> SuiteRun:
        keys = "steps_spent", "seconds", "curve", "exploitability"
        stored = read_json(folder / _FIGURES, *keys, "agent")
        figures = result.mean_return, result.win_rate, result.won.size
        own = {key: stored[key] for key in keys}
        own["agent"] = stored["agent"] and f"{self.name}/{stored['agent']}"
        return SuiteRun(self.method.label, self.task.name, self.seed, *figures, **own)


@dataclasses.dataclass(frozen=True)
class AnchorJob:
    """It measures the return that scores 0 or 1 in a task of the user's."""

    end: str  # "zero" or "one".
    code: UserCode
    task: TaskSpec
    split: str
    cpus: int = 1

    @property
    def name(self) -> str:
        return f"scales/{self.task.name}/{self.end}"

    def describe(self) -> dict[str, Any]:
        agent = getattr(self.task, self.end)
        return {self.end: agent} | _about(self.task, agent)

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        with _running(self.code, folder), anchors.candidates(self.task, self.end) as agents:
            name, found = anchors.best_of(agents, self.task, self.split)
            sources = self.code.sources()
        write_json(folder / _FIGURES, {"exploitability": found.exploitability})
        write_result(folder, dataclasses.replace(found.result, agent=name), sources)

    def finished(self, folder: Path, result: Result) -> float:
        stored = read_json(folder / _FIGURES, "exploitability")
        return outcome_of(result.mean_return, stored["exploitability"])
