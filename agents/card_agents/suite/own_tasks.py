"""A user's own tasks: checking them, and measuring the ends of their scales."""

import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from card_agents.evaluation.protocol import plan
from card_agents.jobs.running import Place, complete
from card_agents.jobs.user_code import UserCode
from card_agents.suite.anchors import plain_agents
from card_agents.suite.jobs import AnchorJob
from card_agents.suite.specs import TaskSpec, read_tasks
from card_envs.errors import InputError, InputTypeError


def read_own(source: Any) -> list[TaskSpec]:
    """All that a task could fail at is tried here, before any training."""
    if not isinstance(source, str | os.PathLike | Mapping):
        raise InputTypeError(f"own_tasks must be a file or a dict, not {source!r:.60}")
    tasks = read_tasks(source if isinstance(source, Mapping) else Path(source))
    for task in tasks:
        if task.one is None and not plain_agents(task):
            raise InputError(
                f"{task.definition.name} has no built-in agent for a score of 1, so the task "
                f'{task.name} needs a return or an agent, as in one = "search"'
            )
        ends = [each for each in (task.zero, task.one) if isinstance(each, str)]
        game, options = task.definition.name, task.settled.as_dict()
        with code_of(task).watched():
            for agent, opponent in itertools.product(ends or ["random"], task.opponents or [None]):
                plan(agent, game, 1, opponents=opponent, **options)
    return tasks


def code_of(task: TaskSpec) -> UserCode:
    return UserCode.of([*task.opponents, task.zero, task.one], task.definition)


def with_scales(
    tasks: Sequence[TaskSpec], split: str, kind: str, out: Path, place: Place
) -> list[TaskSpec]:
    """The tasks with a return at both ends of their scales."""
    jobs = [
        AnchorJob(end, code_of(task), task, split)
        for task in tasks
        for end in ("zero", "one")
        if not isinstance(getattr(task, end), float)
    ]
    results = complete(kind, jobs, out, place) if jobs else {}
    scaled: dict[str, Any] = {task.name: task for task in tasks}
    for job in jobs:
        found = {job.end: job.finished(out / job.name, results[job.name])}
        scaled[job.task.name] = scaled[job.task.name]._replace(**found)
    for task in scaled.values():
        if task.one <= task.zero:
            raise InputError(
                f"the task {task.name} has no scale: a return of {task.zero:.4g} would score 0, "
                f"and {task.one:.4g} would score 1. Change the task, or give it a higher `one`"
            )
    return list(scaled.values())
