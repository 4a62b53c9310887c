"""One run of the suite, as a job for the sweeps' machinery."""

import copy
import dataclasses
import os
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, chdir
from pathlib import Path
from typing import Any

from card_agents.agent.imports import module_in
from card_agents.evaluation.result import Result
from card_agents.registry import AgentLike, load
from card_agents.suite.references import Run
from card_agents.suite.sources import Algorithm
from card_agents.suite.tasks import MEMORY, VERSION, Task, TaskSpec
from card_agents.sweeps.jobs import one_torch_thread
from card_agents.sweeps.storage import read_json, write_json, write_result
from card_agents.sweeps.user_code import UserCode
from card_envs.errors import InputError

_TRAINING = "training.json"


class RunError(Exception):
    """Its message is a traceback. A user's own exception may not survive the trip from a worker."""


@dataclasses.dataclass(frozen=True)
class SuiteJob:
    algorithm: Algorithm
    task: TaskSpec
    steps: int
    seed: int
    cpus: int = 1

    def __str__(self) -> str:
        return f"{self.algorithm.name} on {self.task.name} with seed {self.seed}"

    @property
    def name(self) -> str:
        return f"runs/{self.algorithm.name.replace(':', '-')}/{self.task.name}/seed-{self.seed}"

    @property
    def code(self) -> UserCode:
        return self.algorithm.code

    def describe(self) -> dict[str, Any]:
        return {"algorithm": self.algorithm.name, "suite_version": VERSION, "steps": self.steps}

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        task, folder = Task(self.task, self.steps, self.seed), folder.absolute()
        with ExitStack() as stack:  # A traceback needs the source, whose copy ends with this.
            try:
                stack.enter_context(self.code.watched())
                train = stack.enter_context(self.algorithm.loaded())
                stack.enter_context(one_torch_thread())
                stack.enter_context(chdir(Path.cwd()))  # To come back, if training moves away.
                start = time.perf_counter()
                agent = train(task, self.seed)
                seconds = round(time.perf_counter() - start, 1)
                result = self.task.evaluation(self._admitted(agent), self.seed).run()
                sources = self.code.sources()
            except (Exception, SystemExit):
                raise RunError(traceback.format_exc()) from None
        training = {"steps_spent": task.steps_spent, "seconds": seconds}
        write_json(folder / _TRAINING, training)
        write_result(folder, dataclasses.replace(result, agent=self.algorithm.name), sources)

    def finished(self, folder: Path, result: Result) -> Run:
        training = read_json(folder / _TRAINING, "steps_spent", "seconds")
        figures = result.mean_return, result.win_rate, result.won.size
        spent = training["steps_spent"], training["seconds"]
        return Run(self.algorithm.name, self.task.name, self.seed, *figures, *spent)

    def _admitted(self, agent: AgentLike) -> AgentLike:
        if agent is None:
            raise InputError(f"{self.algorithm.name} returned None, and must return its agent")
        if isinstance(agent, str | os.PathLike) and not module_in(agent):
            return agent
        player = copy.copy(load(agent, self.task.id, self.seed))
        # A turn's worlds hold all that the seat has seen, so they would do the remembering.
        if self.task.track == MEMORY and player._remake is None:
            player._has_worlds = False
        return player
