"""A finished ranking, and the files that it goes to."""

import dataclasses
import json
from os import PathLike
from pathlib import Path
from typing import Any

from card_agents.files.formats import RANKING
from card_agents.files.tables import write_csv
from card_agents.files.writing import check_output, write_text
from card_agents.multiagent.ranking import text
from card_envs.errors import needs_extra


def check_destination(path: Path) -> None:
    """Fail now, and not after the games have been played."""
    check_output(path, "a ranking", ".html", ".json", ".csv")
    if path.suffix.lower() == ".html":
        with needs_extra("analysis"):
            import jinja2  # noqa: F401
            import matplotlib  # noqa: F401


@dataclasses.dataclass(frozen=True, repr=False)
class Ranking:
    """What `rank` has found. `print` shows it as the command does.

    An interval is a list of its two ends, or None where none could be trusted.

    Attributes:
        ranking: A dict for each agent, with the best first. It has `agent`, `rating`,
            `rating_interval` and `nash_weight`. For a point of a run, `run` and `steps` are set.
        cycles: A list of names for each cycle. Each agent beats the next by more than chance, and
            the last beats the first.
        payoffs: Under `agents`, the names in the order of the ranking. Under `payoff`,
            `payoff_interval`, `beats` and `games`, a table with a row for each agent and a column
            for each opponent.
        about: The setting, such as the game, its options and the number of deals. Its `notes` say
            why a figure is missing.
    """

    ranking: list[dict[str, Any]]
    cycles: list[list[str]]
    payoffs: dict[str, Any]
    about: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Ranking of {len(self.ranking)} agents in {self.about['game']}>"

    def __str__(self) -> str:
        return text.as_text(self.summary())

    def summary(self) -> dict[str, Any]:
        """Give all the figures.

        Returns:
            A dict that is ready for JSON, with `ranking`, `cycles`, `payoffs` and the keys of
            `about`.
        """
        figures = {"ranking": self.ranking, "cycles": self.cycles, "payoffs": self.payoffs}
        return {**RANKING.label, **figures, **self.about}

    def write(self, path: str | PathLike[str]) -> None:
        """Save the ranking.

        Args:
            path: An `.html` file for a page with plots, a `.json` file for what `summary` gives,
                or a `.csv` file with a row for each agent. An older file is replaced.

        Raises:
            InputError: The path has another ending, or is a folder.
        """
        check_destination(path := Path(path))
        if path.suffix.lower() == ".csv":
            write_csv(path, [self._csv_row(row) for row in self.ranking])
        elif path.suffix.lower() == ".json":
            write_text(path, json.dumps(self.summary(), allow_nan=False) + "\n")
        else:
            from card_agents.multiagent.ranking.page import build_page

            write_text(path, build_page(self.summary()))

    def _csv_row(self, row: dict[str, Any]) -> dict[str, Any]:
        low, high = row["rating_interval"] or (None, None)
        figures = {key: value for key, value in row.items() if key != "rating_interval"}
        figures |= {"rating_low": low, "rating_high": high}
        setting = {key: self.about[key] for key in ("game", "games", "first_deal", "seed")}
        setting |= {"options": json.dumps(self.about["options"])}
        return RANKING.label | figures | setting | {"notes": " ".join(self.about["notes"])}
