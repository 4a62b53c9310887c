"""The method `fast_ppo`, with and without memory. A setting is any key of its table."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from card_agents.learning.fast_ppo.trainer import FastPpoTrainer
from card_agents.learning.trainer import Update
from card_agents.learning.training import train_with, trainer_for
from card_agents.multiagent.response import sized_for, to_beat_fixed_opponents
from card_agents.runs.config import Config
from card_agents.runs.run import add_checkpoint
from card_agents.runs.settings import SELF
from card_agents.suite.limits import BudgetSpentError
from card_agents.suite.specs import SELF_PLAY
from card_agents.suite.tasks import Task
from card_envs.games import find_preset

_EARLY = 0.04  # As a share of the budget.


def train(task: Task, seed: int, learning_rate: float = 0.016, **settings: Any) -> Path:
    config = config_for(task, seed, {"learning_rate": learning_rate} | settings)
    folder = task.folder / "agent"

    class Counted(FastPpoTrainer):
        def compile(self) -> None:
            super().compile()
            add_checkpoint(folder, self.arrays(), 0, 0)  # For a budget that no update fits.

        def update(self, steps: int, share_done: float) -> Update:
            # Short at first, so that some end near the curve's first points.
            self.longest_update = -(-task.steps // (1000 if share_done < _EARLY else 100))
            update = super().update(steps, share_done)
            task.spend(update.steps)
            return update

    trainer_for(config)  # It checks the opponents.
    # An update plays its games to their ends. So the last one passes the budget, and is dropped.
    with suppress(BudgetSpentError):
        train_with(Counted, config, folder, on_checkpoint=lambda: task.checkpoint(folder))
    return folder


def with_memory(task: Task, seed: int, learning_rate: float = 0.008, **settings: Any) -> Path:
    return train(task, seed, learning_rate, **{"memory": True} | settings)


def config_for(task: Task, seed: int, settings: dict[str, Any]) -> Config:
    game = find_preset(task.id)[0]
    table = sized_for(task.steps) | {"checkpoint_steps": 1}
    if task.track == SELF_PLAY:
        table["greedy"] = False  # An agent that never mixes its moves is easy to exploit.
    elif task.opponents:
        table |= to_beat_fixed_opponents(game, game.options(**task.options))
        table["opponents"] = [task.opponents] if isinstance(task.opponents, str) else task.opponents
    values = {"game": game.name, "options": task.options, "method": "fast_ppo", "seed": seed}
    config = Config.of(values | {"steps": task.steps, "fast_ppo": table | settings})
    task._limits.refuse_opponents([name for name in config.opponents if name != SELF])
    return config.replace(fast_ppo={"hide": [*task.hidden, *config.tables["fast_ppo"].hide]})
