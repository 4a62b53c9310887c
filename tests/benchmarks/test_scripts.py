"""Each script in benchmarks/ runs at a tiny size, and writes tables like the published ones."""

import importlib
import json
import os
import re
import shutil

import click
import pytest

from card_agents.solvers import verdicts
from card_agents.suite import references
from shared.manual import BLOCK, ROOT, page_of
from tests.docs.pages import PAGES, rows_of, text_of

SCRIPTS = sorted(path.stem for path in (ROOT / "benchmarks").glob("*.py"))
WRITERS = [name for name in SCRIPTS if name != "tune_heuristic"]
# These read only what the package stores, so a tiny run gives the published text itself.
FROM_STORED_DATA = {
    ("shipped_networks", "networks"),
    ("staying", "staying"),
    ("suite_tasks", "tasks"),
    *(("suite_references", name) for name in ("scores", "self-play", "difficulty", "memory")),
    ("suite_references", "tuning"),
    ("winnable", "shares"),
}
NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?")


def run(script, *arguments):
    importlib.import_module(script).main([*map(str, arguments)], standalone_mode=False)


def blocks_of(page, script):
    found = BLOCK.finditer(text_of(page))
    return {block["name"]: block["text"] for block in found if block["script"] == f"{script}.py"}


def without_blocks(page, script):
    return BLOCK.sub(lambda m: m["name"] if m["script"] == f"{script}.py" else m[0], text_of(page))


def shapes(cells):
    """The cells with a # for each number. A cell may list several figures."""
    return {NUMBER.sub("#", part) for cell in cells for part in cell.split("; ")}


def published_files():
    files = [*PAGES, *(ROOT / "docs" / "pictures").iterdir(), verdicts.PATH, references.PATH]
    return {path: path.read_bytes() for path in files}


@pytest.fixture(autouse=True)
def nothing_is_published():
    before = published_files()
    yield
    assert [path for path, held in published_files().items() if held != before[path]] == []


@pytest.fixture(autouse=True)
def stand_in_for_fc_solve(tmp_path, monkeypatch):
    program = tmp_path / "bin" / "fc-solve"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho This game is solveable.\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)


def test_each_marker_has_one_script_and_each_block_one_marker():
    manual = "\n".join(text_of(page) for page in PAGES if page.name != "CONTRIBUTING.md")
    markers = re.findall(r"<!-- *benchmarks/(.*?) *-->", manual)
    blocks = [f"{s}.py: {name}" for s in WRITERS for name in importlib.import_module(s).BLOCKS]
    assert sorted(markers) == sorted(blocks)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:learned was trained with")  # Tiny runs play shorter games.
@pytest.mark.parametrize("script", WRITERS)
def test_a_tiny_run_writes_tables_like_the_published_ones(script, tmp_path, kuhn):
    run(script, "--tiny", "--out", tmp_path)
    names = importlib.import_module(script).BLOCKS
    assert names
    for name in names:
        page = page_of(f"{script}.py", name)
        copy = tmp_path / "tiny" / page.relative_to(ROOT)
        assert f"python benchmarks/{script}.py" in text_of(page)
        assert without_blocks(copy, script) == without_blocks(page, script)

        written, published = blocks_of(copy, script)[name], blocks_of(page, script)[name]
        assert (written == published) == ((script, name) in FROM_STORED_DATA), name
        assert ("Measured on: " in written) == ("Measured on: " in published), name
        (heading, *rows), (published_heading, *published_rows) = map(rows_of, (written, published))
        assert heading == published_heading
        columns = zip(*rows, strict=True), zip(*published_rows, strict=True)
        for title, cells, published_cells in zip(heading, *columns, strict=True):
            assert shapes(cells) <= shapes(published_cells), f"{name}: {title}"


def test_tuning_reports_new_weights_and_their_lead(capsys):
    run("tune_heuristic", "golf", "--tiny")
    weights, games, won, returns = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"\w+\((\w+=-?\d+(, )?)+\)", weights) and "in 80 games" in games
    assert shapes([won, returns]) == {"  games won #% (#% to #%)", "  mean return # (# to #)"}


def test_solving_a_row_again_agrees_with_the_stored_verdicts(tmp_path):
    run("winnable", "--solve", "golf", "--tiny", "--out", tmp_path)
    copy = tmp_path / "tiny" / verdicts.PATH.relative_to(ROOT)
    pairs = zip(verdicts.read_rule_sets(copy), verdicts.read_rule_sets(verdicts.PATH), strict=True)
    ((new, stored),) = [(one, other) for one, other in pairs if one != other]
    assert (new["name"], new["options"]) == ("golf", stored["options"])
    assert new["verdicts"] == stored["verdicts"][:10]


def test_a_new_run_of_a_reference_takes_the_place_of_the_stored_one(tmp_path):
    script = importlib.import_module("suite_references")
    whole, stored = script.stored_figures(), references.stored_runs()
    whole["runs"][0] |= {"seconds": 1234, "stored": False}
    (tmp_path / "results.json").write_text(json.dumps(whole))
    script.store([tmp_path], copy := shutil.copy(references.PATH, tmp_path / "copy.json"))
    pairs = zip(references.stored_runs(path=copy), stored, strict=True)
    ((new, old),) = [pair for pair in pairs if pair[0] != pair[1]]
    assert new == old._replace(seconds=1234)
    (tmp_path / "results.json").write_text(json.dumps(whole | {"steps": 5}))
    with pytest.raises(click.ClickException, match="own tasks and budget"):
        script.store([tmp_path], copy)
