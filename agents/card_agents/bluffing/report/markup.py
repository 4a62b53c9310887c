"""The pieces of a report's page. All text passes through `tag`."""

import base64
from html import escape
from typing import TYPE_CHECKING

from card_agents.bluffing.report import plots
from card_agents.files.formats import BLUFF_REPORT
from card_agents.files.tables import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="format-version" content="{BLUFF_REPORT.version}">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }}
h2 {{ margin-top: 2.2rem; border-bottom: 1px solid #ccc; }}
figure {{ margin: 1rem 0; break-inside: avoid; }}
figcaption {{ font-size: 14px; color: #555; }}
img {{ width: 100%; }}
div {{ overflow-x: auto; margin: 1rem 0; }}
table {{ border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .25rem 1rem .25rem 0; text-align: left; overflow-wrap: normal;
  border-bottom: 1px solid #e5e5e5; }}
th {{ vertical-align: bottom; }}
td {{ vertical-align: top; }}
span {{ white-space: nowrap; }}
small {{ display: block; color: #555; margin: .4rem 0; }}
mark {{ display: block; padding: .5rem; }}
summary {{ cursor: pointer; color: #1f5f99; }}
@media print {{
  h2, h3 {{ break-after: avoid; }}
  table {{ font-size: 10px; }}
  details:not([open]) {{ display: none; }}
}}
</style>"""


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _cell(text: str) -> str:
    """Where a table is too wide, an interval goes under its figure in one piece."""
    figure, bracket, interval = text.partition(" (")
    return f"<td>{escape(figure)}{' ' + tag('span', '(' + interval) if bracket else ''}</td>"


def table(cells: TextTable) -> str:
    heading, *body = cells
    rows = [[tag("th", text) for text in heading], *([*map(_cell, row)] for row in body)]
    return f"<div><table>{''.join('<tr>' + ''.join(row) + '</tr>' for row in rows)}</table></div>"


def folded(label: str, *tables: TextTable) -> str:
    return f"<details>{tag('summary', label)}{''.join(map(table, tables))}</details>"


def picture(figure: "Figure | None", caption: str) -> str:
    """For no figure, the reason."""
    if figure is None:
        return tag("small", "There are no cases to plot.")
    data = base64.b64encode(plots.as_svg(figure).encode()).decode()
    image = f'<img alt="{escape(caption)}" src="data:image/svg+xml;base64,{data}">'
    return f"<figure>{image}{tag('figcaption', caption)}</figure>"
