"""The job of a sweep that trains one run."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from card_agents.evaluation.protocol import plan
from card_agents.jobs.evaluation_job import play_copies
from card_agents.jobs.packed_runs import PackedRuns, digest_of
from card_agents.jobs.storage import CODE_OF, Files, write_files, write_result
from card_agents.jobs.user_code import UserCode, digest_of_game
from card_agents.learning import Config, train
from card_agents.runs.run import CONFIG_FILE


@dataclasses.dataclass(frozen=True)
class TrainingJob:
    """One run, and its evaluation."""

    name: str
    config: Config
    opponents: tuple[str, ...]
    first_deal: int
    packed_runs: PackedRuns
    code: UserCode
    copies: Files  # Of the runs that the config names, as the run's folder holds them.

    @property
    def cpus(self) -> int:
        return self.config.threads

    def describe(self) -> dict[str, Any]:
        config = self.config
        about: dict[str, Any] = {"opponents": self.opponents, "first_deal": self.first_deal}
        if digest := digest_of_game(config.game):  # An unfinished run has no result to hold it.
            about[f"{CODE_OF}{config.game.name}"] = digest
        if self.copies:  # Other runs would be another experiment, so a change is refused.
            about["the digest of the runs that its config names"] = digest_of(self.copies)
        return config.flat() | about | self.packed_runs.describe()

    def run(self, folder: Path, on_checkpoint: Callable[[], object] | None) -> None:
        config = self.config
        if self.copies:
            write_files(folder, {CONFIG_FILE: config.as_toml().encode(), **self.copies})
        with self.code.watched(), self.packed_runs.unpacked() as copies:
            train(config, folder, resume=True, on_checkpoint=on_checkpoint)
            evaluation = plan(
                folder,
                config.game.name,
                config.eval_games,
                opponents=[copies.get(each, each) for each in self.opponents] or None,
                first_deal=self.first_deal,
            )
            result = play_copies(evaluation, copies | {self.name: str(folder)})
            write_result(folder, result, self.code.sources())
