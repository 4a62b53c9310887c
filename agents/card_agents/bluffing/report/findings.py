"""What the lab has found about one agent."""

from dataclasses import dataclass, field
from typing import Any

from card_agents.files.formats import BLUFF_REPORT
from card_agents.stats.intervals import Rows


@dataclass(frozen=True)
class Findings:
    about: dict[str, Any]
    tables: dict[str, Rows] = field(repr=False)
    fault: str | None = None  # What is missing from the log that it was made from.

    def as_dict(self) -> dict[str, Any]:
        """Give the whole report, ready for JSON.

        Returns:
            A dict with `format_version`, the keys of `about`, `fault`, and each table by its name.
        """
        return {**BLUFF_REPORT.label, **self.about, "fault": self.fault, **self.tables}
