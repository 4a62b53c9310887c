"""A ranking as one HTML page that needs no other file. page.html is its template."""

import warnings
from pathlib import Path

from card_agents.files.pages import fill_page
from card_agents.multiagent.ranking import pictures, text


def build_page(whole: text.Summary) -> str:
    with warnings.catch_warnings():
        # A name may be in any script, and it is the browser that draws it.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        return fill_page(
            Path(__file__).with_suffix(".html"),
            version=whole["format_version"],
            whole=whole,
            text=text,
            pictures=pictures,
        )
