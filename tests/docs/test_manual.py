import doctest
import re
import runpy
import shlex
import sys
import tomllib
from itertools import pairwise

import click
import gymnasium
import pytest

from card_agents.cli import group
from card_envs import make_batch
from card_envs.games import GAMES
from card_envs.render import draw
from tests.docs.pages import PAGES, ROOT, all_blocks, blocks, text_of

LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


# Python hides the three ignored kinds from users.
@pytest.mark.slow
@pytest.mark.filterwarnings(
    "error",
    "ignore::DeprecationWarning",
    "ignore::PendingDeprecationWarning",
    "ignore::ResourceWarning",
)
@pytest.mark.parametrize("page", pages_with("python"))
def test_a_pages_code_prints_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    names = {}
    for (language, code), (next_language, next_text) in pairwise([*all_blocks(page), ("", "")]):
        if language == "python":
            exec(compile(code, f"<{page.name}>", "exec"), names)
            printed, shown = capsys.readouterr().out, next_text if next_language == "text" else ""
            is_shown = doctest.OutputChecker().check_output(shown, printed, LOOSELY)
            assert is_shown, f"{code}\nprints:\n{printed}\nbut the page shows:\n{shown}"


@pytest.mark.parametrize("page", pages_with(""))
def test_the_commands_on_a_page_use_flags_that_exist(page):
    for line in re.split(r"\n| && ", "\n".join(blocks(page, ""))):
        if line.startswith("card-envs "):
            _, name, *words = shlex.split(line, comments=True)
            command = group.get_command(click.Context(group), name)
            flags = {flag for parameter in command.params for flag in parameter.opts}
            assert {word for word in words if word.startswith("-")} <= flags, line
        elif script := re.match(r"python (\S+\.py)", line):
            assert (ROOT / script[1]).exists(), line


@pytest.fixture
def tricks(tmp_path, monkeypatch):
    """The package that adding-a-game.md builds, and the page's code that tests it."""
    rules, _, registration, check, scene = blocks(ROOT / "docs" / "adding-a-game.md", "py")
    (tmp_path / "tricks").mkdir()
    (tmp_path / "tricks" / "rules.py").write_text(rules + scene, encoding="utf-8")
    (tmp_path / "tricks" / "__init__.py").write_text(registration, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield check
    for env_id in GAMES.pop("tricks").ids:
        del gymnasium.registry[env_id]
    del sys.modules["tricks"], sys.modules["tricks.rules"]


@pytest.mark.slow
def test_the_table_game_in_the_manual_passes_its_checks_and_can_be_revealed(tricks):
    exec(tricks, {})
    batch = make_batch("tricks", seed=0)
    batch.reset()
    hidden, revealed = (draw(batch.game, batch.state_of(0), seat, "ansi") for seat in (0, None))
    suits = re.compile("[♣♦♥♠CDHS]")
    assert (len(suits.findall(hidden)), len(suits.findall(revealed))) == (5, 15)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_games_tables_are_current(game):
    tables = runpy.run_path(str(ROOT / "tools" / "fill_tables.py"))
    assert tables["filled"](game) == text_of(tables["page_of"](game)), "run tools/fill_tables.py"


def test_the_table_of_the_logs_columns_is_current():
    tables = runpy.run_path(str(ROOT / "tools" / "fill_tables.py"))
    assert tables["filled_bluffing"]() == text_of(tables["BLUFFING_PAGE"]), (
        "run tools/fill_tables.py"
    )


def test_the_citation_has_the_packages_version():
    version = tomllib.loads(text_of(ROOT / "pyproject.toml"))["project"]["version"]
    assert f"\nversion: {version}\n" in text_of(ROOT / "CITATION.cff")
