"""A folder of the suite's version 1 gives its report. Release add4c47 wrote suite_1.zip."""

import json
import shutil
from pathlib import Path

import pytest

pytest.importorskip("matplotlib")
pytestmark = pytest.mark.filterwarnings("ignore:.*is of the suite's version 1")


@pytest.fixture
def old(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("suite_1.zip"), tmp_path)
    monkeypatch.setattr("card_agents.suite.report._PLOTS", {})
    return tmp_path


def test_its_runs_keep_their_scores_and_no_file_changes(old, run_cli):
    files = {path: path.read_bytes() for path in old.rglob("*.*")}
    then = json.loads(files[old / "results.json"])
    with pytest.warns(UserWarning, match="nothing is trained"):
        status, output, _ = run_cli("suite", "--algorithm", "gone:train", "--out", old, "--json")
    now = json.loads(output)
    assert status == 0 and (now["suite_version"], now["steps"]) == (1, 400_000)
    assert len(now["runs"]) == 11 and now["algorithms"] == then["algorithms"]
    for new, stored in zip(now["runs"], then["runs"], strict=True):
        assert new.items() >= stored.items()
    assert all(path.read_bytes() == contents for path, contents in files.items())


def test_without_a_report_one_is_made_from_its_runs(old, run_cli):
    (old / "results.json").unlink(), (old / "results.md").unlink()
    output = run_cli("suite", "--out", old)[1]
    assert "Suite version 1, 400,000 steps" in output and "Random play scores 0" in output
    assert "Overspent: 1 of the runs of mine:train, with up to 400,211 steps" in output
    assert "| 0.05 (0.05 to 0.05) |" in (old / "results.md").read_text()
    assert run_cli("suite", "--out", old)[1] == output
