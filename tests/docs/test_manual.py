import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

import card_agents
import card_envs
from card_agents.cli import group
from card_envs import kit, testing
from card_envs.games import GAMES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.S | re.M)
    return [code for kind, code in found if kind == language]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    names = {}
    exec(compile("\n".join(blocks(page, "python")), f"<{page.name}>", "exec"), names)
    assert len(names) > 1


@pytest.mark.parametrize("page", pages_with(""))
def test_the_commands_on_a_page_use_flags_that_exist(page):
    for line in "\n".join(blocks(page, "")).splitlines():
        if line.startswith("card-envs "):
            _, name, *words = shlex.split(line, comments=True)
            command = group.get_command(click.Context(group), name)
            flags = {flag for parameter in command.params for flag in parameter.opts}
            assert {word for word in words if word.startswith("-")} <= flags, line
        elif script := re.match(r"python (\S+\.py)", line):
            assert (ROOT / script[1]).exists(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_games_tables_are_current(game):
    tables = runpy.run_path(str(ROOT / "tools" / "fill_tables.py"))
    assert tables["filled"](game) == text_of(tables["page_of"](game)), "run tools/fill_tables.py"


@pytest.mark.parametrize("module", [card_envs, kit, testing, card_agents])
def test_the_api_page_names_all_that_is_exported(module):
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", text_of(ROOT / "docs/api.md")))))
    assert set(module.__all__) <= named
