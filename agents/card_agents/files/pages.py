"""Plots, and HTML pages that need no other file. This module needs the extra `analysis`."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from card_agents.files.writing import replacing


def fill_page(template: Path, **values: Any) -> str:
    """Every value is escaped. The template may use page_head.html and page_parts.html."""
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    jinja.filters["as_base64"] = lambda plot: base64.b64encode(as_svg(plot).encode()).decode()
    return jinja.get_template(template.name).render(values)


def as_svg(figure: Figure) -> str:
    """The same text for the same figure, on any day."""
    with matplotlib.rc_context({"svg.hashsalt": "card-envs", "svg.fonttype": "none"}):
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return text.getvalue()


def save_for_print(figure: Figure, path: Path) -> None:
    """In the format of the path's ending. Publishers refuse Matplotlib's usual Type 3 fonts."""
    with matplotlib.rc_context({"pdf.fonttype": 42}), replacing(path) as draft:
        figure.savefig(draft, dpi=300)
