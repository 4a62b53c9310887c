"""Learning by self-play, and how the learner's exploitability falls."""

import os
from pathlib import Path
from time import monotonic
from typing import Any

from card_agents.bluffing.options import HANDS, settle_options
from card_agents.bluffing.right_play.exploitability import (
    RESPONSE_HANDS,
    RESPONSES,
    report_rows,
    with_features,
)
from card_agents.bluffing.right_play.fictitious_play import FictitiousPlay
from card_agents.files.formats import CONFIG
from card_agents.files.tables import write_csv
from card_agents.files.writing import claimed
from card_agents.games.fifty_two.tabular import TablePolicy
from card_agents.runs.config import Config
from card_agents.runs.methods import FICTITIOUS_PLAY
from card_agents.runs.run import add_checkpoint, write_config
from card_agents.stats.intervals import Rows
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputTypeError
from card_envs.options import Whole


class SelfPlayAgent(TablePolicy):
    """The agent that `self_play` has learned.

    Attributes:
        curve: Its exploitability during training. These are rows as `exploitability` gives them,
            each with the number of `training_hands` so far.
    """

    curve: Rows
    _hands, _seconds, _first_seed = 1, 0.0, 0  # Of its training. An older pickle has none.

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
        seed = self._first_seed % 2**32  # A config holds no larger one.
        config = Config(
            game=self.game,
            options=self.options,
            method=FICTITIOUS_PLAY,
            seed=seed,
            steps=self._hands,
        )
        add_checkpoint(folder, {"table": self.table}, self._hands, self._seconds)
        if self.curve:
            write_csv(folder / "exploitability.csv", [row | CONFIG.label for row in self.curve])
        write_config(folder, config)  # Last: it makes the folder a run.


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
    """Learn Fifty-Two by playing against oneself, with smooth fictitious play.

    The learner is a table of probabilities. It learns when to bet, call and stay, and always makes
    the best discard.

    Args:
        hands: How many hands to train for.
        game: `"fifty_two"` or one of its ids. The default is `"FiftyTwoBluff-v0"`.
        checks: How often to measure its exploitability. Each check comes after twice as many
            hands as the one before, and the last comes at the end.
        response_hands: How many hands the best response of each check trains for.
        seed: The seed of the training.
        progress: Whether to show progress bars.
        **options: The game's options, such as `num_players=2`.

    Returns:
        An agent that plays the average of the policies during training. Its `curve` holds the
        checks, and its `save(folder)` makes it a run.

    Raises:
        InputError: An argument is not valid, or the observation is not `"features"`.
    """
    hands, checks = HANDS.check("hands", hands), Whole(0, 20).check("checks", checks)
    RESPONSES.check("response_hands", response_hands)
    settled, seed = with_features(settle_options(game, options)), read_seed(seed)
    learner, curve = FictitiousPlay(settled, hands, seed), Rows()
    label, start = "self-play" if progress else None, monotonic()
    for halvings in reversed(range(checks)):
        if learner.hands < (stop := hands >> halvings):
            learner.train(stop, label)
            about: Any = {"response_hands": response_hands, "seed": seed, "progress": progress}
            rows, _ = report_rows(learner.average(), settled, aivat=False, **about)
            curve += [{"training_hands": learner.hands} | row for row in rows]
    learner.train(hands, label)
    player = SelfPlayAgent("self-play", learner.average().table, settled, seed)
    player.curve = curve
    player._hands, player._seconds, player._first_seed = hands, monotonic() - start, seed
    return player
