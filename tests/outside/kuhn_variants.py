"""The example package's Kuhn poker, with a change."""

import contextlib
import sys
from pathlib import Path

import pytest

from card_envs.games import GAMES

RULES = Path(__file__).parents[2] / "docs" / "examples" / "kuhn" / "kuhn" / "rules.py"


def edited_kuhn(old, new):
    source = RULES.read_text(encoding="utf-8")
    assert source.count(old) == 1
    return source.replace(old, new)


@contextlib.contextmanager
def declaring(**facts):
    """The registered game declares these facts instead of its own. Nothing is compiled anew."""
    forget = GAMES["kuhn"].parts.facts.cache_clear
    with pytest.MonkeyPatch.context() as patch:
        for name, value in facts.items():
            patch.setattr(sys.modules["kuhn.rules"], name, lambda options, value=value: value)
        forget()
        try:
            yield
        finally:
            forget()
