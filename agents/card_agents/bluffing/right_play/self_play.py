"""Learning by self-play, and how the learner's exploitability falls."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from card_agents.agent.base import Agent
from card_agents.bluffing.options import HANDS, loaded, settle_options
from card_agents.bluffing.right_play.exploitability import (
    RESPONSE_HANDS,
    RESPONSES,
    report_rows,
    with_features,
)
from card_agents.files.formats import CONFIG
from card_agents.files.tables import write_csv
from card_agents.files.writing import claimed, write_bytes
from card_agents.games import support_for
from card_agents.learning.training import train
from card_agents.networks.fast_policy.agent import FastPolicy
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import VERSIONS_FILE, Config
from card_agents.runs.run import CONFIG_FILE, CURVE_FILE, Run
from card_agents.stats.intervals import Rows
from card_envs import make_batch
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputTypeError
from card_envs.games.fifty_two.options import Options
from card_envs.options import Whole

_USUAL_PLAYER = "loose"  # Its hands turn a budget of hands into one of steps.
_SAMPLED_GAMES, _SAMPLED_STEPS = 64, 256
# A short run needs small batches, so that the weights change often enough.
_FEWEST_BATCHES, _SMALLEST_BATCH = 5000, 96
# With few hands, luck drowns the advantages. These settings take much of it out. A longer run ends
# less exploitable without them.
_FEW_HANDS, _FOR_FEW_HANDS = 500_000, {"critic": "all_hands", "gae_lambda": 0.6, "magnet": 0.05}
_FOR_MANY = {"final_entropy": 0.004}  # The bonus makes random moves, which can be exploited.


class SelfPlayAgent(FastPolicy):
    """The agent that `self_play` has learned.

    Attributes:
        curve: Its exploitability during training. These are rows as `exploitability` gives them,
            each with the `training_steps` so far, and an estimate of the `training_hands`.
    """

    curve: Rows

    def __init__(self, checkpoint: Checkpoint, config: Config, seed: int) -> None:
        super().__init__(checkpoint, config, config.options, seed, support_for(config.game).inputs)
        self.name, self.trained_with, self.curve = "self-play", config.options, []
        self._files: dict[Path, bytes] = {}  # Those of its run, by their paths in the folder.

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Save the agent as a run, which `card_agents.load` and every command then take.

        Args:
            folder: A new or empty folder.

        Raises:
            InputError: The folder is not empty, or another process is writing to it.
        """
        if not isinstance(folder, str | os.PathLike):
            raise InputTypeError(f"save takes the path of a folder, not {folder!r:.60}")
        with claimed(Path(folder), "a run"):
            self._write_run(Path(folder))

    def _write_run(self, folder: Path) -> None:
        """Like `save`, for a caller who holds the folder already."""
        if self.curve:
            write_csv(folder / "exploitability.csv", [row | CONFIG.label for row in self.curve])
        for name, contents in self._files.items():
            write_bytes(folder / name, contents)


def _files_of(run: Run) -> dict[Path, bytes]:
    """The config comes last, since it makes a folder a run."""
    paths = [*run.series().values()]
    paths += [run.folder / name for name in (CURVE_FILE, VERSIONS_FILE, CONFIG_FILE)]
    return {path.relative_to(run.folder): path.read_bytes() for path in paths}


def _steps_a_hand(agent: Agent, options: Options) -> float:
    """How long a hand is at a table of the agent's copies, in a sample of games."""
    batch = make_batch("fifty_two", _SAMPLED_GAMES, seed=0, copy=False, **options.as_dict())
    batch.reset()
    hands, steps = 0, np.zeros(_SAMPLED_GAMES)  # Each table's steps to the end of its last hand.
    for made in range(1, _SAMPLED_STEPS + 1):
        before = batch.records["hands_played"].copy()
        ended = batch.step(agent.act(batch)).terminated | (batch.records["hands_played"] != before)
        hands += int(ended.sum())
        steps[ended] = made
    return float(steps.sum() / hands)


def _config_for(hands: int, options: Options, checks: int, seed: int) -> Config:
    steps = round(hands * _steps_a_hand(loaded(_USUAL_PLAYER, options, 0), options))
    config = Config.of(
        {
            "game": "fifty_two",
            "method": "fast_ppo",
            "options": options.as_dict(),
            "seed": seed % 2**32,  # A config holds no larger one.
            "steps": steps,
        }
    )
    usual, first_check = config.tables["fast_ppo"], max(steps >> max(checks - 1, 0), 1)
    sizes = {
        "batch_size": min(max(steps // _FEWEST_BATCHES, _SMALLEST_BATCH), usual.batch_size),
        "checkpoint_steps": min(first_check, usual.checkpoint_steps),
    }
    return config.replace(fast_ppo=sizes | (_FOR_FEW_HANDS if hands < _FEW_HANDS else _FOR_MANY))


def self_play(
    hands: int,
    game: str | None = None,
    *,
    checks: int = 6,
    response_hands: int = RESPONSE_HANDS,
    seed: int = 0,
    progress: bool = False,
    **options: Any,
) -> SelfPlayAgent:
    """Learn Fifty-Two by playing against oneself, with the method `fast_ppo`.

    The learner counts steps, not hands. Its budget is the steps that `hands` hands take at a table
    of `loose`, so its own hands are somewhat more or fewer.

    Args:
        hands: About how many hands to train for.
        game: `"fifty_two"` or one of its ids. The default is `"FiftyTwoBluff-v0"`.
        checks: How often to measure its exploitability. Each check comes after about twice as much
            training as the one before, and the last comes at the end.
        response_hands: How many hands the best response of each check trains for.
        seed: The seed of the training.
        progress: Whether to show progress bars.
        **options: The game's options, such as `num_players=2`.

    Returns:
        The trained agent. Its `curve` holds the checks, and its `save(folder)` makes it a run.

    Raises:
        InputError: An argument is not valid, or the observation is not `"features"`.
    """
    hands, checks = HANDS.check("hands", hands), Whole(0, 20).check("checks", checks)
    RESPONSES.check("response_hands", response_hands)
    settled, seed = with_features(settle_options(game, options)), read_seed(seed)
    config = _config_for(hands, settled, checks, seed)
    stops = [(config.steps or 0) >> halvings for halvings in range(checks)]
    to_check: list[Checkpoint] = []
    with TemporaryDirectory() as folder:

        def keep_if_due() -> None:
            latest, earlier = Run(folder, config).latest(), to_check[-1].steps if to_check else 0
            if any(earlier < stop <= latest.steps for stop in stops):
                to_check.append(latest)

        run = train(config, folder, progress=progress, on_checkpoint=keep_if_due)
        player = SelfPlayAgent(run.latest(), config, seed)
        player._files = _files_of(run)

    about: Any = {"response_hands": response_hands, "seed": seed, "progress": progress}
    steps, played = 0, 0.0
    for checkpoint in to_check:
        learner = SelfPlayAgent(checkpoint, config, seed)
        length = _steps_a_hand(learner, settled)
        steps, played = checkpoint.steps, played + (checkpoint.steps - steps) / length
        so_far = {"training_hands": max(round(played), 1), "training_steps": steps}
        rows, _ = report_rows(learner, settled, aivat=False, **about)
        player.curve += [so_far | row for row in rows]
    return player
