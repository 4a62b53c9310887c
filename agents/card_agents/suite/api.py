"""`run_suite`, which is the command `card-envs suite` as a function."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from card_agents.jobs.running import Place
from card_agents.suite.methods import Algorithm
from card_agents.suite.running import USUAL_SEEDS, Request, run_request
from card_agents.suite.specs import STEPS, TEST
from card_envs.errors import InputError, InputTypeError
from card_envs.options import Whole

_CPUS = Whole(1, 1024, or_none=True)


def run_suite(
    algorithms: Algorithm | Sequence[Algorithm],
    out: str | os.PathLike[str],
    *,
    tasks: str | Sequence[str] = (),
    own_tasks: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    seeds: int = USUAL_SEEDS,
    steps: int = STEPS,
    split: str = TEST,
    settings: Mapping[str, Any] | None = None,
    retrain: bool = False,
    cpus: int | None = None,
    address: str | None = None,
) -> dict[str, Any]:
    """Train learning algorithms on the suite's tasks, and write the tables and plots of a paper.

    This is `card-envs suite` as a function. It needs the extra `analysis`.

    Args:
        algorithms: One or a list. Each is a function `train(task, seed, **settings)`, its name as
            `"module:function"`, or a reference algorithm's name. A name may hold settings, as in
            `"fast_ppo,width=64"`, and start with a name for the report, as in `"Ours=mine:train"`.
            A function that is defined in your script or notebook is trained again each time.
        out: The folder for the results. Give the same folder again to go on after a stop.
        tasks: The names of tasks or tracks. By default all tasks are run.
        own_tasks: Your own tasks in place of ours: a TOML file, or a dict with the same tables.
        seeds: How many runs each task gets.
        steps: The budget of a run.
        split: Whose deals score the runs: `"test"` or `"tune"`.
        settings: Keyword arguments for every algorithm. A list is a grid: each value is tried.
        retrain: Whether to train the named reference algorithms, and ignore their stored runs.
        cpus: Train on a new Ray instance with so many cores. By default all runs are done in
            this process.
        address: Train on the Ray cluster whose head is at this `HOST:PORT`.

    Returns:
        What `results.json` holds, as a dict. A run that has failed is listed under `failures`.

    Raises:
        InputError: An argument or a task is not valid, or `out` holds other work.

    Example:
        >>> found = run_suite("fast_ppo", "runs/try", tasks="play", split="tune")  # doctest: +SKIP
        >>> found["by_task"][0]["score"]  # doctest: +SKIP
    """
    if cpus is not None and address is not None:
        raise InputError("give at most one of cpus and address")
    if not isinstance(out, str | os.PathLike):
        raise InputTypeError(f"out must be the path of a folder, not {out!r:.60}")
    if not isinstance(settings, Mapping | None):
        raise InputTypeError(f"settings must be a dict, not {settings!r:.60}")
    place = Place(cpus is None and address is None, address, _CPUS.check("cpus", cpus))
    named = _listed(algorithms), settings or {}, _listed(tasks), own_tasks
    return run_request(Request(*named, seeds, steps, split, retrain), Path(out), place)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
