"""The manual's pages, and the code blocks on them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def all_blocks(page):
    """Each block's language and text, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.S | re.M)


def blocks(page, language):
    return [code for kind, code in all_blocks(page) if kind == language]


def rows_of(text):
    """The cells of a Markdown table's rows, the heading first."""
    lines = [line for line in text.splitlines() if line.startswith("|") and "| --- " not in line]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
