"""A report as one HTML page that needs no other file. page.html is its template."""

import base64
from pathlib import Path

import jinja2

from card_agents.bluffing.definitions import REFERENCE_SHARE
from card_agents.bluffing.play.reputation import LATER_HANDS
from card_agents.bluffing.report import pictures, plots, text
from card_agents.bluffing.report.findings import Findings
from card_agents.files.formats import BLUFF_REPORT


def build_page(report: Findings) -> str:
    jinja = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    jinja.filters["as_base64"] = lambda plot: base64.b64encode(plots.as_svg(plot).encode()).decode()
    template = jinja.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    options = ", ".join(
        f"{name}={' '.join(value) or 'none' if isinstance(value, list) else value}"
        for name, value in report.about["options"].items()
    )
    return template.render(
        report=report,
        about=report.about,
        tables=report.tables,
        options=options,
        version=BLUFF_REPORT.version,
        reference_share=REFERENCE_SHARE,
        later_hands=LATER_HANDS,
        text=text,
        pictures=pictures,
    )
