"""The lab's findings about one agent, and the files that they go to."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from card_agents.bluffing import summary
from card_agents.bluffing.destinations import require_writable
from card_agents.bluffing.findings import Findings
from card_agents.files.formats import BLUFF_REPORT
from card_agents.files.tables import write_csv
from card_agents.files.writing import write_text
from card_envs.errors import InputError, needs_extra


def check_destination(path: Path) -> None:
    """Fail now, and not after the hands have been played."""
    if path.suffix.lower() not in (".html", ".json", ".csv"):
        raise InputError(f"a report goes to an .html, a .json or a .csv file, not to {path}")
    if path.suffix.lower() == ".html":
        with needs_extra("analysis"):
            import matplotlib  # noqa: F401
    if path.is_dir():
        raise InputError(f"a report goes to a file, and {path} is a folder")
    require_writable(path.parent)


@dataclass(frozen=True)
class Report(Findings):
    def write(self, path: str | PathLike[str]) -> None:
        """Write the page, one JSON object, or one CSV file with the rows of all tables."""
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
                "notes": " ".join(summary.caveats(self)),
            }
            write_csv(path, [row | setting for row in rows])
            return
        if path.suffix.lower() == ".json":
            text = json.dumps(self.as_dict(), allow_nan=False) + "\n"
        else:
            from card_agents.bluffing.page import build_page

            text = build_page(self)
        write_text(path, text)
