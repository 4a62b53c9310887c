"""The lab's findings about one agent, and the files that they go to."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from card_agents.bluffing.report import text
from card_agents.bluffing.report.findings import Findings
from card_agents.files.formats import BLUFF_REPORT
from card_agents.files.tables import write_csv
from card_agents.files.writing import check_output, write_text
from card_envs.errors import needs_extra


def check_destination(path: Path) -> None:
    """Fail now, and not after the hands have been played."""
    check_output(path, "a report", ".html", ".json", ".csv")
    if path.suffix.lower() == ".html":
        with needs_extra("analysis"):
            import jinja2  # noqa: F401
            import matplotlib  # noqa: F401


@dataclass(frozen=True)
class Report(Findings):
    """What the bluffing lab has found about one agent.

    Attributes:
        about: The setting: the agent, its opponents, the options, the threshold and the seed. It
            also has `notes`, and the reason for each figure that is missing.
        tables: The figures, by the name of their table, such as `"bluffs"` or `"by_spot"`. A table
            is a list of dicts, as `pandas.DataFrame` and `polars.DataFrame` take it. The interval
            of a figure `x` is `x_low` to `x_high`.
        fault: What is missing from the log or the file that the report was made from, or None.
    """

    def write(self, path: str | PathLike[str]) -> None:
        """Save the report.

        Args:
            path: An `.html` file for a page with plots, a `.json` file for what `as_dict` gives,
                or a `.csv` file for the rows of all tables. An older file is replaced.

        Raises:
            InputError: The path has another ending, or is a folder.
        """
        check_destination(path := Path(path))
        if path.suffix.lower() == ".csv":
            label = {
                **BLUFF_REPORT.label,
                "agent": self.about["agent"],
                "opponents": "; ".join(self.about["opponents"]),
            }
            named = self.tables.items()
            rows = [label | {"table": name} | row for name, table in named for row in table]
            setting = {
                "options": json.dumps(self.about["options"]),
                "fault": self.fault,
                "notes": " ".join(text.caveats(self)),
            }
            write_csv(path, [row | setting for row in rows])
        elif path.suffix.lower() == ".json":
            write_text(path, json.dumps(self.as_dict(), allow_nan=False) + "\n")
        else:
            from card_agents.bluffing.report.page import build_page

            write_text(path, build_page(self))
