"""The lab's findings about one agent, and the files that they go to."""

import json
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from card_agents.bluffing.report import text
from card_agents.bluffing.report.findings import Findings
from card_agents.files.formats import BLUFF_REPORT
from card_agents.files.tables import write_csv
from card_agents.files.writing import (
    check_output,
    claimed,
    require_empty,
    require_writable,
    write_text,
)
from card_envs.errors import needs_extra
from card_envs.options import OneOf

PLOT_FORMATS = OneOf("pdf", "svg", "png")


def check_destination(path: Path) -> None:
    """Fail now, and not after the hands have been played."""
    check_output(path, "a report", ".html", ".json", ".csv")
    if path.suffix.lower() == ".html":
        _require_analysis()


def check_plots_folder(folder: Path) -> None:
    require_empty(folder, "a set of plots")
    require_writable(folder)
    _require_analysis()


def _require_analysis() -> None:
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

    def save_plots(self, folder: str | PathLike[str], format: str = "pdf") -> list[Path]:
        """Save each plot as a file of its own, as wide as one column of a paper.

        Args:
            folder: A new or empty folder.
            format: `"pdf"`, `"svg"` or `"png"`.

        Returns:
            The files. Each is named after its table and its title.

        Raises:
            InputError: The folder is not empty, or the format is unknown.
        """
        PLOT_FORMATS.check("format", format)
        check_plots_folder(folder := Path(folder))
        from card_agents.bluffing.report.pictures import pictures_of
        from card_agents.bluffing.report.plots import draw_alone
        from card_agents.files.pages import save_for_print

        paths = []
        with claimed(folder, "a set of plots"):
            for table, lines in pictures_of(self).items():
                for panel in (each for line in lines for each in line if not each.is_empty):
                    title = re.sub(r"\W+", "_", panel.title.lower())
                    paths.append(folder / f"{table}-{title}.{format}")
                    save_for_print(draw_alone(panel), paths[-1])
        return paths
