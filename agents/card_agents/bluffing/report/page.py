"""A report as one HTML page that needs no other file. page.html is its template."""

from pathlib import Path

from card_agents.bluffing.definitions import REFERENCE_SHARE
from card_agents.bluffing.play.reputation import LATER_HANDS
from card_agents.bluffing.report import text
from card_agents.bluffing.report.findings import Findings
from card_agents.bluffing.report.pictures import pictures_of
from card_agents.bluffing.report.plots import draw_panels
from card_agents.files.formats import BLUFF_REPORT
from card_agents.files.pages import fill_page


def build_page(report: Findings) -> str:
    options = ", ".join(
        f"{name}={' '.join(value) or 'none' if isinstance(value, list) else value}"
        for name, value in report.about["options"].items()
    )
    return fill_page(
        Path(__file__).with_suffix(".html"),
        report=report,
        about=report.about,
        tables=report.tables,
        options=options,
        version=BLUFF_REPORT.version,
        reference_share=REFERENCE_SHARE,
        later_hands=report.about.get("later_hands", LATER_HANDS),
        text=text,
        pictures={name: draw_panels(lines) for name, lines in pictures_of(report).items()},
    )
