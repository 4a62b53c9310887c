"""What the command does with mistakes, bugs and its outputs."""

import errno
import json
import subprocess
import sys
from pathlib import Path

import pytest

import card_agents
import card_envs
from card_agents.learning import load_config
from card_agents.records import read_records


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("mine", "sibling"):
        sys.modules.pop(name, None)


def agent_that_runs(line):
    body = f"def act(observations, masks):\n    {line}\n    return masks.argmax(axis=1)\n"
    Path("mine.py").write_text(body)
    return "golf", "--agent", "mine:act", "--games", 2


def save_games(run_cli, name="games.jsonl"):
    assert run_cli("eval", "golf", "--agent", "random", "--games", 2, "--record", name)[0] == 0
    return Path(name).read_bytes()


@pytest.mark.parametrize(
    ("refused", "kind"),
    [
        (lambda: card_envs.make_batch("golf", warp=True), ValueError),
        (lambda: card_envs.make_batch("golf", wrap="yes"), TypeError),
        (lambda: card_envs.make_batch("golf").step([0]), card_envs.ResetNeededError),
        (lambda: card_agents.load(3, "golf"), TypeError),
        (lambda: load_config("golf", steps=0), ValueError),
    ],
)
def test_input_errors_have_one_base_class_and_keep_their_kind(refused, kind):
    with pytest.raises(card_envs.InputError) as caught:
        refused()
    assert isinstance(caught.value, kind)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("len(None)", TypeError),
        ("int('x')", ValueError),
        ("open('weights.bin')", FileNotFoundError),
        ("import pathlib; pathlib.Path('weights.bin').read_bytes()", FileNotFoundError),
        ("import pickle; pickle.loads(b'')", EOFError),
    ],
)
def test_a_bug_in_an_agent_keeps_its_traceback(run_cli, line, kind):
    with pytest.raises(kind) as caught:
        run_cli("eval", *agent_that_runs(line))
    assert any(entry.path.name == "mine.py" for entry in caught.traceback)


@pytest.mark.slow
def test_a_sweep_shows_the_traceback_of_a_bug(run_cli):
    status, _, errors = run_cli("sweep", *agent_that_runs("len(None)"), "--serial", "--out", "s")
    assert status == 2
    assert 'mine.py", line 2' in errors


def test_an_agents_own_failed_import_keeps_its_traceback(run_cli):
    Path("mine.py").write_text("import no_such_library\n")
    with pytest.raises(ModuleNotFoundError, match="no_such_library"):
        run_cli("eval", "golf", "--agent", "mine:act")


def test_an_agent_imports_its_sibling_when_it_plays(run_cli):
    Path("sibling.py").write_text("")
    assert run_cli("eval", *agent_that_runs("import sibling"))[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("eval golf --agent random --games 2 --out results.csv", "results.csv"),
        ("replay games.jsonl --out page.html", "page.html"),
        ("bluff --agent tight --hands 1 --response-hands 0 --log log --json", "part-000000"),
    ],
)
def test_a_failed_write_names_its_file(run_cli, monkeypatch, line, name):
    def disk_is_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_games(run_cli)
    monkeypatch.setattr("os.fsync", disk_is_full)
    status, _, errors = run_cli(*line.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert name in errors
    assert "No space" in errors


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no full device")
def test_a_failed_record_names_its_file(run_cli):
    errors = run_cli("eval", "golf", "--agent", "random", "--record", "/dev/full")[2]
    assert errors.startswith("card-envs: /dev/full: ")


@pytest.mark.parametrize("out", ["mine.json", "./mine.json", "folder/../mine.json"])
def test_an_output_that_would_destroy_another_is_refused_before_any_work(run_cli, out):
    saved = save_games(run_cli, "mine.json")
    line = "eval", "golf", "--agent", "random", "--record"
    status, _, errors = run_cli(*line, "mine.json", "--out", out)
    assert (status, Path("mine.json").read_bytes()) == (2, saved)
    assert "--out and --record" in errors
    assert run_cli(*line, "new.json", "--out", out.replace("mine", "new"))[0] == 2
    assert run_cli("bluff", "--agent", "tight", "--log", "a.json", "--out", "a.json")[0] == 2
    assert [path.name for path in Path().iterdir()] == ["mine.json"]


@pytest.mark.slow
def test_a_name_that_the_user_did_not_give_replaces_no_file(run_cli):
    save_games(run_cli)
    for name in ("games.html", "bluff.html"):
        Path(name).write_text("mine")
    assert json.loads(run_cli("replay", "games.jsonl", "--json")[1])["page"] == "games-2.html"
    line = "bluff --agent tight --hands 1 --response-hands 0"
    assert "bluff-2.html" in run_cli(*line.split())[1]
    assert Path("games.html").read_text() == Path("bluff.html").read_text() == "mine"


@pytest.mark.parametrize("typed", ['"1"', "1.0", '" 1.0"'])
def test_a_config_takes_a_whole_number_however_it_is_written(typed):
    lines = ["format_version = {0}", "game = 'klondike'", "steps = {0}", "[options]", "draw = {0}"]
    for name, number in (("clean.toml", 1), ("typed.toml", typed)):
        Path(name).write_text("\n".join(lines).format(number))
    assert load_config("typed.toml") == load_config("clean.toml")


@pytest.mark.parametrize("typed", ["1000.0", '"1000"', '"1000.0"', "1e3"])
def test_a_record_takes_a_whole_number_however_it_is_written(typed):
    line = '{{"version": 1.0, "game": "golf", "options": {{"max_steps": {0}}}, "seed": {0}, '
    for name, number in (("clean.jsonl", 1000), ("typed.jsonl", typed), ("half.jsonl", 0.5)):
        Path(name).write_text(line.format(number) + '"moves": []}')
    assert read_records("typed.jsonl") == read_records("clean.jsonl")
    with pytest.raises(ValueError, match="max_steps must be a whole number"):
        read_records("half.jsonl")


WHILE_COMPILING = """
import signal, time
from numba.core.compiler_lock import global_compiler_lock
from card_agents.cli.ctrl_c import heard_while_compiling

with heard_while_compiling(), global_compiler_lock:
    signal.signal(signal.SIGINT, lambda *_: None)  # Inside LLVM, Python does not hear it either.
    signal.raise_signal(signal.SIGINT)
    time.sleep(60)
"""


@pytest.mark.slow
def test_ctrl_c_ends_a_command_that_is_compiling():
    done = subprocess.run([sys.executable, "-c", WHILE_COMPILING], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")
