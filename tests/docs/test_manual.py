import doctest
import re
import runpy
import shlex
import tomllib
from itertools import pairwise

import click
import pytest

from card_agents.cli import group
from card_envs.games import GAMES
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


def test_the_manuals_table_game_is_quoted_from_its_package():
    package, page = ROOT / "docs" / "examples" / "kuhn", ROOT / "docs" / "adding-a-game.md"
    source = "".join(map(text_of, [*package.glob("kuhn/*.py"), package / "pyproject.toml"]))
    others = [code for code in blocks(page, "py") + blocks(page, "toml") if code not in source]
    assert [code.split()[0] for code in others] == ["ACTIONS", "from"], "the page has drifted"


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
