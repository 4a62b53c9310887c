"""One run of the suite: an algorithm on a task with a seed."""

import copy
import dataclasses
import inspect
import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import chdir, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from card_agents.agent.imports import imported, module_in
from card_agents.evaluation.result import Result
from card_agents.jobs.job import JobError, one_torch_thread
from card_agents.jobs.storage import read_json, write_json, write_result
from card_agents.jobs.user_code import UserCode
from card_agents.registry import AgentLike, load
from card_agents.suite.references import REFERENCES, SuiteRun
from card_agents.suite.tasks import MEMORY, VERSION, Task, TaskSpec
from card_envs.errors import InputError, needs_extra
from card_envs.options import unknown

_TRAINING = "training.json"


def checked_code_of(algorithm: str) -> UserCode:
    """Import an algorithm, and refuse one that is no function of a task and a seed."""
    is_reference = algorithm in REFERENCES
    if not is_reference and not module_in(algorithm):
        raise unknown("algorithm", algorithm, [*REFERENCES, "module:function"])
    if (corrected := algorithm.replace(".py:", ":")) != algorithm:
        raise InputError(f"a module's name has no .py, so write {corrected}")
    with needs_extra("train") if is_reference else nullcontext(), redirect_stdout(sys.stderr):
        code, function = UserCode.of([algorithm], what="algorithm"), _function_of(algorithm)
    try:
        inspect.signature(function).bind("task", "seed")
    except TypeError:
        raise InputError(f"the algorithm {algorithm} must be a function of (task, seed)") from None
    return code


def _function_of(algorithm: str) -> Any:
    ours = f"card_agents.suite.algorithms.{algorithm}:train"
    return imported(ours if algorithm in REFERENCES else algorithm, "algorithm")


@dataclasses.dataclass(frozen=True)
class SuiteJob:
    algorithm: str
    code: UserCode
    task: TaskSpec
    steps: int
    seed: int
    cpus: int = 1

    @property
    def name(self) -> str:
        return f"runs/{self.algorithm.replace(':', '-')}/{self.task.name}/seed-{self.seed}"

    def describe(self) -> dict[str, Any]:
        return {"algorithm": self.algorithm, "suite_version": VERSION, "steps": self.steps}

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        task, folder = Task(self.task, self.steps, self.seed), folder.absolute()
        if (
            str(self.code.folder) not in sys.path
        ):  # A shared disk has the modules that were not sent.
            sys.path.append(str(self.code.folder))
        try:
            with self.code.watched(), chdir(Path.cwd()):  # To come back, if training moves away.
                train = _function_of(self.algorithm)
                with one_torch_thread():
                    start = time.perf_counter()
                    agent = train(task, self.seed)
                    seconds = round(time.perf_counter() - start, 1)
                    result = self.task.evaluation(self._admitted(agent), self.seed).run()
                sources = self.code.sources()
        except (Exception, SystemExit):
            raise JobError(traceback.format_exc()) from None
        write_json(folder / _TRAINING, {"steps_spent": task.steps_spent, "seconds": seconds})
        write_result(folder, dataclasses.replace(result, agent=self.algorithm), sources)

    def finished(self, folder: Path, result: Result) -> SuiteRun:
        training = read_json(folder / _TRAINING, "steps_spent", "seconds")
        figures = result.mean_return, result.win_rate, result.won.size
        spent = training["steps_spent"], training["seconds"]
        return SuiteRun(self.algorithm, self.task.name, self.seed, *figures, *spent)

    def _admitted(self, agent: AgentLike) -> AgentLike:
        if agent is None:
            raise InputError(f"{self.algorithm} returned None, and must return its agent")
        if isinstance(agent, str | os.PathLike) and not module_in(agent):
            return agent
        player = copy.copy(load(agent, self.task.id, self.seed))
        # A turn's worlds hold all that the seat has seen, so they would do the remembering.
        if self.task.track == MEMORY and player._remake is None:
            player._has_worlds = False
        return player
