"""The two ends of a task's scale: the best blind policy, and the best agent that does not search.

A *blind* policy sees only the mask. The best is chosen on the tuning deals.
"""

import functools
import itertools
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from card_agents.learning import train
from card_agents.multiagent.trials import shipped_agents
from card_agents.registry import AgentLike, agent_names
from card_agents.runs.run import write_config
from card_agents.suite.algorithms.fast_ppo import config_for
from card_agents.suite.limits import loaded
from card_agents.suite.scoring import Measured, against_opponents, measure
from card_agents.suite.specs import TUNE, TaskSpec
from card_agents.suite.tasks import Task
from card_envs.compiled import Array
from card_envs.layout import Layout

_SEARCHERS = "search", "oracle"
_STEPS_FOR_EACH_GAME, _MOST_STEPS = 200, 2_000_000  # A task with few games can tell little apart.
_MOST_PASSES = 3


class FixedOrder(NamedTuple):
    """It plays the first legal action of this list."""

    actions: Array

    def __call__(self, observations: Array, masks: Array) -> Array:
        return np.asarray(self.actions[masks[:, self.actions].argmax(axis=1)])


def plain_agents(spec: TaskSpec) -> list[str]:
    """The game's built-in agents that do not search, but for `random`."""
    return [name for name in agent_names(spec.definition) if name not in ("random", *_SEARCHERS)]


@contextmanager
def candidates(spec: TaskSpec, end: str) -> Iterator[dict[str, AgentLike]]:
    """The agents that may give the task's `zero` or its `one`, by name."""
    if named := getattr(spec, end):
        yield {named: named}
    elif end == "one":
        fitting = shipped_agents(spec.definition, spec.settled, 0, with_slow=False)
        yield {each.name: each.name for each in fitting if each.name in plain_agents(spec)}
    else:
        with tempfile.TemporaryDirectory() as folder:
            fixed = {"random": "random", "a fixed order": best_order(spec)}
            yield fixed | _learned_blind(spec, Path(folder))


def best_of(agents: Mapping[str, AgentLike], spec: TaskSpec, split: str) -> tuple[str, Measured]:
    @functools.cache
    def measured(name: str, split: str) -> Measured:
        with warnings.catch_warnings(action="ignore"):  # Such as of a network's other options.
            return measure(loaded(agents[name], spec), spec, split, 0)

    best = next(iter(agents))
    if len(agents) > 1:
        best = max(agents, key=lambda name: measured(name, TUNE).outcome)
    return best, measured(best, split)


def best_order(spec: TaskSpec) -> FixedOrder:
    """Change one group of actions after another, and keep each change that gains."""

    def worth(groups: list[Array]) -> float:
        order = FixedOrder(np.concatenate(groups))
        return against_opponents(order, spec, TUNE, 0, fifth=0).mean_return

    rising = _groups_of(spec.definition.action_layout(spec.settled))
    best = max(rising, [group[::-1] for group in reversed(rising)], key=worth)
    most = worth(best)
    for _ in range(_MOST_PASSES):
        before = most
        for lowest in (group[0] for group in rising):
            place = next(place for place, group in enumerate(best) if lowest in group)
            for changed in list(_changes(best, place)):
                if (found := worth(changed)) > most:
                    best, most = changed, found
        if most == before:
            break
    return FixedOrder(np.concatenate(best))


def _groups_of(layout: Layout) -> list[Array]:
    """Each row of each part."""
    numbers = np.arange(layout.size)
    parts = (np.atleast_1d(part) for part in layout.split(numbers).values() if part.size)
    return [row for part in parts for row in part.reshape(-1, part.shape[-1])]


def _changes(groups: list[Array], place: int) -> Iterator[list[Array]]:
    """A group goes to each other place, or is sorted by number or by rank, up or down."""
    group, others = groups[place], groups[:place] + groups[place + 1 :]
    for new in range(len(groups)):
        if new != place:
            yield [*others[:new], group, *others[new:]]
    by_number = np.sort(group)
    orders = [by_number, by_number.reshape(4, 13).T.ravel()] if len(group) == 52 else [by_number]
    for order, way in itertools.product(orders, (1, -1)):
        if not np.array_equal(order[::way], group):
            yield [*others[:place], order[::way], *others[place:]]


def _learned_blind(spec: TaskSpec, folder: Path) -> dict[str, AgentLike]:
    """`fast_ppo` with all parts hidden. It trains against the task's opponents, in any track."""
    everything = tuple(spec.definition.observation_layout(spec.settled))
    blind = spec._replace(hide=everything, track="play")
    task = Task(blind, min(_STEPS_FOR_EACH_GAME * spec.games, _MOST_STEPS), 0, TUNE, folder)
    config = config_for(task, 0, {"checkpoint_steps": task.steps, "greedy": True})
    greedy = train(config, folder / "greedy").folder
    sampling = shutil.copytree(greedy, folder / "sampling")
    write_config(sampling, config.replace(fast_ppo={"greedy": False}))
    return {"fast_ppo": greedy, "fast_ppo, sampling": sampling}
