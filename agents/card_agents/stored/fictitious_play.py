"""Plays the tables that the lab's `self_play` learned in earlier releases."""

import math
import os
from pathlib import Path

import numpy as np

from card_agents.agent.option_checks import differences, options_as_text
from card_agents.files.formats import CONFIG
from card_agents.files.tables import write_csv
from card_agents.files.writing import claimed
from card_agents.games.fifty_two.table_policy import ANSWERS, TablePolicy, table_shape
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.runs.methods import Method
from card_agents.runs.run import add_checkpoint, write_config
from card_agents.stats.intervals import Rows
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options

METHOD = Method(
    defaults=lambda game: {},
    fits=lambda game: game.name == "fifty_two",
    games="stored runs of fifty_two (train with --method fast_ppo)",
    player="card_agents.stored.fictitious_play:SavedTable",
    trainer=None,
    instead="start a new run with --method fast_ppo. A stored run still plays",
)


class SavedTable(TablePolicy):
    """The table in a run's folder."""

    def __init__(self, checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> None:
        trained_with = config.options
        if changed := [n for n in differences(trained_with, options) if n in self.relies_on]:
            own, asked = (options_as_text(each, changed) for each in (trained_with, options))
            raise InputError(
                f"the table {checkpoint.path} was learned with {own}, and cannot play with {asked}"
            )
        table = checkpoint.arrays.get("table", np.empty(0))
        if table.shape != (math.prod(table_shape(options)), ANSWERS):
            raise InputError(f"the checkpoint {checkpoint.path} does not hold its config's table")
        super().__init__("self-play", table, options, seed)


class PickledSelfPlay(TablePolicy):
    """What `self_play` returned."""

    curve: Rows
    _hands, _seconds, _first_seed = 1, 0.0, 0  # Of its training. An older pickle has none.

    def save(self, folder: str | os.PathLike[str]) -> None:
        folder = Path(folder)
        config = Config(
            game=self.game,
            options=self.options,
            method="fictitious_play",
            seed=self._first_seed % 2**32,  # A config holds no larger one.
            steps=self._hands,
        )
        with claimed(folder, "a run"):
            add_checkpoint(folder, {"table": self.table}, self._hands, self._seconds)
            if self.curve:
                write_csv(folder / "exploitability.csv", [row | CONFIG.label for row in self.curve])
            write_config(folder, config)  # Last: it makes the folder a run.
