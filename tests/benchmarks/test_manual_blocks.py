"""How a benchmark script writes into the manual, tried on a manual of one page."""

import re

import pytest
from click.testing import CliRunner

from shared import manual

PAGE = """# Page

<!-- benchmarks/toy.py: one -->
{}
<!-- end -->

Text between.

<!-- benchmarks/toy.py: two -->
{}
<!-- end -->
"""
OLD = PAGE.format("old", "old")


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setattr(manual, "ROOT", tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "page.md").write_text(OLD)
    return tmp_path / "docs" / "page.md"


@pytest.fixture
def played():
    return []


@pytest.fixture
def toy(played):
    def play(games):
        played.append(games)
        return games

    def one(bench):
        return f"{bench.kept(play, bench.size(1000, tiny=2))} games"

    command = manual.benchmark("toy.py", "", {"one": one, "two": lambda _: r"\1 | $2"})
    return lambda *arguments: CliRunner().invoke(command, [*map(str, arguments)])


def test_a_full_run_writes_its_blocks_and_nothing_else(page, toy):
    assert toy().exit_code == 0
    assert page.read_text() == PAGE.format("1000 games", r"\1 | $2")


def test_a_named_block_is_written_alone(page, toy):
    toy("one")
    assert page.read_text() == PAGE.format("1000 games", "old")


def test_a_tiny_run_prints_its_blocks_and_leaves_the_page(page, toy):
    assert toy("--tiny").output.startswith("2 games\n")
    assert page.read_text() == OLD


def test_results_are_reused_only_from_out_and_never_from_a_tiny_run(page, toy, played, tmp_path):
    out = "--out", tmp_path / "out"
    for arguments in [("--tiny", *out), out, out, ()]:
        toy(*arguments)
    assert played == [2, 1000, 1000]


def test_a_run_that_fails_leaves_its_block(page):
    command = manual.benchmark("toy.py", "", {"one": lambda _: 1 / 0})
    assert isinstance(CliRunner().invoke(command).exception, ZeroDivisionError)
    assert page.read_text() == OLD


@pytest.mark.parametrize(
    "text",
    [OLD.replace(": two", ": three"), OLD + OLD, OLD.replace("<!-- end -->", "", 1)],
    ids=["missing", "twice", "not closed"],
)
def test_a_faulty_marker_is_reported_before_anything_is_measured(page, toy, played, text):
    page.write_text(text)
    result = toy()
    assert result.exit_code == 1 and "<!-- benchmarks/toy.py: " in result.output
    assert (played, page.read_text()) == ([], text)


@pytest.mark.slow
def test_a_table_of_times_names_the_hardware():
    line = r"table\n\nMeasured on: \S.+, Python 3\.\d+, Numba \d+\.\d+\."
    assert re.fullmatch(line, manual.with_hardware("table"))
