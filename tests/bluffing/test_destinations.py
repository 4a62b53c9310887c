"""What the lab does with folders and files that it cannot, or must not, write to."""

import errno
import os
import tempfile
from pathlib import Path

import pytest

from card_agents.bluffing import measure_bluffs, read_log
from card_agents.bluffing.measure import SelfPlayRequest
from card_envs.errors import InputError
from tests.bluffing.planted import briefly

pytest.importorskip("pyarrow")
BRIEF = {"hands": 10, "num_players": 2, "max_hands": 1}
LINE = ("bluff", "--hands", "10", "-o", "num_players=2", "-o", "max_hands=1")


@pytest.fixture(autouse=True)
def brief_reports():
    with briefly():
        yield


def must_not_play(observations, masks):
    raise AssertionError("it was asked for a move")


@pytest.fixture
def forbid(monkeypatch):
    """Make a folder take no new file. Its mode would not stop the superuser."""

    def forbid(folder):
        def guarded(make, folder_of):
            def checked(*arguments, **named):
                if Path(folder_of(*arguments, **named)).resolve() == folder.resolve():
                    raise PermissionError(errno.EACCES, "Permission denied")
                return make(*arguments, **named)

            return checked

        probe = guarded(tempfile.TemporaryFile, lambda dir: dir)
        monkeypatch.setattr(tempfile, "TemporaryFile", probe)
        monkeypatch.setattr(Path, "replace", guarded(Path.replace, lambda path, to: path.parent))

    return forbid


@pytest.mark.slow
def test_a_second_writer_of_a_log_is_refused_before_the_first_has_written(tmp_path, run_cli):
    refusals = []

    def starts_others(observations, masks):
        if not refusals:
            refusals.append(run_cli(*LINE, "--agent", "tight", "--json", "--log", tmp_path))
            for agent, log in (("tight", tmp_path), (SelfPlayRequest(10**9, tmp_path), None)):
                with pytest.raises(InputError, match="another process"):
                    measure_bluffs(agent, log=log, **BRIEF)
        return masks.argmax(axis=1)

    measure_bluffs(starts_others, log=tmp_path, **BRIEF)
    ((status, _, err),) = refusals
    assert status == 2 and "another process" in err
    assert set(read_log(tmp_path).read()["agent"].to_pylist()) == {"starts_others"}
    with pytest.raises(InputError, match="not empty"):
        measure_bluffs("tight", log=tmp_path, **BRIEF)


def test_a_log_needs_no_right_to_its_parent(tmp_path, forbid):
    (tmp_path / "log").mkdir()
    forbid(tmp_path)
    measure_bluffs("tight", log=tmp_path / "log", **BRIEF)
    assert read_log(tmp_path / "log").fault is None


@pytest.mark.parametrize("flags", ["--json --log .", "--out new/report.csv", ""])
def test_what_cannot_be_written_fails_before_play(flags, tmp_path, forbid, run_cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forbid(Path())
    status, _, err = run_cli(*LINE, "--agent", f"{__name__}:must_not_play", *flags.split())
    assert status and "Permission denied" in err


def test_a_full_disk_leaves_no_page_and_loses_no_figure(tmp_path, run_cli, monkeypatch):
    page = pytest.importorskip("card_agents.bluffing.report.page", exc_type=ImportError)

    def full(*arguments, **named):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "build_page", lambda report: "")
    monkeypatch.setattr(os, "fsync", full)
    status, out, err = run_cli(*LINE, "--agent", "tight")
    assert status and "No space left" in err
    assert "attempt rate" in out
    assert not list(tmp_path.iterdir())
