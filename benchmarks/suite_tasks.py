"""The suite's tasks, and the search for the policies that score 0 and 1 in each."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper

from card_agents.files.tables import markdown_table
from card_agents.jobs.grids import shown
from card_agents.suite import anchors
from card_agents.suite.algorithms import ppo
from card_agents.suite.specs import PLAY, TEST, TUNE, TaskSpec, find_tasks, our_tasks
from card_agents.suite.tasks import Task
from card_envs.adapters.spaces import float_box
from shared.manual import Bench, benchmark

MASK_STEPS = 1_000_000


class OnlyMasks(VecEnvWrapper):
    """Its observation is the mask."""

    def __init__(self, venv: Any) -> None:
        layout = venv.action_layout
        super().__init__(venv, float_box(type(layout)(*(p._replace(high=1) for p in layout.parts))))

    def reset(self) -> Any:
        self.venv.reset()
        return self.venv.action_masks().astype(np.float32)

    def step_wait(self) -> Any:
        _, rewards, ended, _ = self.venv.step_wait()
        return self.venv.action_masks().astype(np.float32), rewards, ended, [{} for _ in ended]


class BlindTask(Task):
    def make_sb3(self, num_envs: int = 1, **arguments: Any) -> Any:
        return OnlyMasks(super().make_sb3(num_envs, **arguments))

    def checkpoint(self, agent: Any) -> bool:
        return self.steps_spent + self._limits.width <= self.steps


def reading_masks(spec: TaskSpec, steps: int) -> dict[str, Any]:
    """Unlike a fixed order, these may choose by all the moves that are legal."""
    with tempfile.TemporaryDirectory() as folder:
        model = ppo.train(BlindTask(spec._replace(track=PLAY), steps, 0, TUNE, Path(folder)), 0)
    policy = ppo.Sampling(model.policy)
    return {
        "ppo": lambda _, masks: policy(masks, masks).argmax(axis=1),
        "ppo, sampling": lambda _, masks: policy(masks, masks),
    }


def anchor(name: str, end: str, tiny: bool) -> tuple[str, float]:
    (spec,) = find_tasks([name])
    spec = spec._replace(zero=None, one=None, games=10 if tiny else spec.games)
    with anchors.candidates(spec, end) as agents:
        if end == "zero":
            agents |= reading_masks(spec, 100 if tiny else MASK_STEPS)
        best, found = anchors.best_of(agents, spec, TEST)
    return best, found.outcome


def scales(bench: Bench) -> str:
    """A task of the memory track has the masks and the opponents of its twin, and so its scale."""
    names = bench.size([task.name for task in our_tasks() if not task.twin], tiny=["Golf-v0"])
    rows = []
    for name in names:
        (blind, zero), (best, one) = (
            bench.kept(anchor, name, end, bench.tiny) for end in ("zero", "one")
        )
        rows.append([f"`{name}`", f"{zero:z.4f}", blind, f"{one:z.4f}", f"`{best}`"])
    return markdown_table(["task", "scores 0", "found by", "scores 1", "agent"], rows)


def tasks(bench: Bench) -> str:
    def code(names: Any) -> str:
        return ", ".join(f"`{name}`" for name in names)

    rows = [
        [
            f"`{task.name}`",
            task.track,
            code([task.game, *(f"{key}={shown(value)}" for key, value in task.options.items())]),
            code(task.opponents),
            f"{task.games:,}",
        ]
        for task in our_tasks()
    ]
    return markdown_table(["task", "track", "id and options", "opponents", "games"], rows)


BLOCKS = {"tasks": tasks, "scales": scales}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
