"""A result never outlives the code or the model that gave it."""

import importlib
import json
import os
import sys
import time

import numpy as np
import pytest
from safetensors.numpy import save_file

import card_envs
from card_agents.files.writing import locked
from card_agents.jobs.module_files import loaded_file
from card_agents.jobs.user_code import UserCode, changed_files, digest_of_game
from card_agents.stored.sweeps import why_stale
from card_envs.games import GAMES
from tests.outside.conftest import EXAMPLE

ASKED = "golf", "--games", 20, "--json"
LOWEST, HIGHEST = "masks.argmax(axis=1)", "masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)"
CHOOSE = "def act(observations, masks):\n    return {}\n"
LAZILY = "def act(observations, masks):\n    {}\n    return my_helper.act(observations, masks)\n"
BY_MODEL = f"def act(observations, masks):\n    return {LOWEST} if model() else {HIGHEST}\n"
READ_MODEL = (
    "def model():\n    with open('model.txt') as file:\n        return file.read() == 'low'\n"
)


@pytest.fixture
def command(run_cli, tmp_path, monkeypatch):
    """Runs a command in a user's folder, whose modules are then forgotten, as a process would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name in list(sys.modules):  # Nor would it have those that other tests wrote and changed.
        if (file := loaded_file(name)) and file.is_relative_to(tmp_path.parent):
            monkeypatch.delitem(sys.modules, name)

    def command(*arguments):
        try:
            return run_cli(*arguments)
        finally:
            for name in [name for name in sys.modules if name.startswith("my_")]:
                del sys.modules[name]

    return command


@pytest.fixture
def sweep(command):
    return lambda *arguments: command("sweep", *arguments, "--serial", "--out", "out")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def results_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("result.json")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "changed"),
    [
        ({}, "my_agent.py"),
        ({"my_agent.py": "from my_helper import act\n"}, "my_helper.py"),
        ({"my_agent.py": LAZILY.format("import my_helper")}, "my_helper.py"),
        (
            {"my_agent.py": LAZILY.format("my_helper = __import__('my_hel' + 'per')")},
            "my_helper.py",
        ),
        ({"my_agent.py": LAZILY.format("from my_lib import my_helper")}, "my_lib/my_helper.py"),
        ({"my_agent.py": READ_MODEL + BY_MODEL}, "model.txt"),
        ({"my_agent.py": f"{READ_MODEL}model = lambda low=model(): low\n{BY_MODEL}"}, "model.txt"),
    ],
)
def test_a_sweep_gives_the_figure_of_the_present_code(sweep, command, tmp_path, files, changed):
    asked = *ASKED, "--agent", "my_agent:act", "--agent", "random"
    is_code = changed.endswith(".py")
    write(tmp_path, files | {changed: CHOOSE.format(LOWEST) if is_code else "low"})
    old, first = sweep(*asked)[1], results_in(tmp_path / "out")
    assert sweep(*asked)[1] == old and results_in(tmp_path / "out") == first

    write(tmp_path, {changed: CHOOSE.format(HIGHEST) if is_code else "high"})
    status, new, errors = sweep(*asked)
    assert status == 0 and f"{changed} has changed" in errors
    assert json.loads(old) != json.loads(new) == json.loads(command("eval", *asked)[1])
    assert len(results_in(tmp_path / "out" / "parts").items() & first.items()) == 1, "random's"
    assert (
        json.loads((tmp_path / "out/stale/1/results.json").read_text())["results"]
        == (json.loads(old)["results"])
    )
    assert len(results_in(tmp_path / "out" / "stale")) == 1


@pytest.mark.slow
def test_a_model_that_compiled_code_reads_counts_too(sweep, tmp_path):
    load = "import safetensors.numpy as st\nmodel = st.load_file('my.safetensors')['low'].item\n"
    write(tmp_path, {"my_agent.py": load + BY_MODEL})
    figures = []
    for low in (1, 0):
        save_file({"low": np.array([low])}, tmp_path / "my.safetensors")
        figures.append(sweep(*ASKED, "--agent", "my_agent:act")[1])
    assert figures[0] != figures[1]


@pytest.mark.slow
def test_a_model_that_is_dated_in_the_future_counts_too(sweep, tmp_path):
    write(tmp_path, {"my_agent.py": READ_MODEL + BY_MODEL, "model.txt": "low"})
    os.utime(tmp_path / "model.txt", (time.time() + 3600,) * 2)
    old = sweep(*ASKED, "--agent", "my_agent:act")[1]
    write(tmp_path, {"model.txt": "high"})
    assert sweep(*ASKED, "--agent", "my_agent:act")[1] != old


@pytest.mark.slow
def test_settings_count_outside_the_working_folder_too(sweep, tmp_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "settings.json"
    write(tmp_path, {"my_agent.py": READ_MODEL.replace("model.txt", path.as_posix()) + BY_MODEL})
    figures = []
    for text in ("low", "high"):
        path.write_text(text)
        figures.append(sweep(*ASKED, "--agent", "my_agent:act")[1])
    assert figures[0] != figures[1]


@pytest.mark.slow
def test_a_module_that_another_agent_has_loaded_counts_too(sweep, tmp_path):
    files = {"my_one.py": "from my_helper import act\n", "my_helper.py": CHOOSE.format(LOWEST)}
    write(tmp_path, files | {"my_two.py": "act = __import__('my_hel' + 'per').act\n"})
    asked = *ASKED, "--agent", "my_one:act", "--agent", "my_two:act"
    sweep(*asked)
    write(tmp_path, {"my_helper.py": CHOOSE.format(HIGHEST)})
    assert "Moved 2 jobs " in sweep(*asked)[2]


@pytest.mark.slow
def test_an_edit_repeats_only_the_agents_that_use_the_file(sweep, tmp_path):
    lazy = LAZILY.format("import my_helper")
    files = {"my_one.py": lazy, "my_two.py": lazy, "my_helper.py": CHOOSE.format(LOWEST)}
    write(tmp_path, files)
    asked = *ASKED, "--agent", "my_one:act", "--agent", "my_two:act"
    sweep(*asked)
    write(tmp_path, {"my_one.py": lazy + "RATE = 2\n"})
    assert "Moved 1 job " in sweep(*asked)[2]
    write(tmp_path, {"my_helper.py": CHOOSE.format(HIGHEST)})
    assert "Moved 2 jobs " in sweep(*asked)[2]


@pytest.mark.slow
def test_a_file_that_an_agent_writes_itself_is_no_input(sweep, tmp_path):
    log = "with open('log.txt', 'a') as log:\n    log.write('.')\nopen('log.txt').close()\n"
    write(tmp_path, {"my_agent.py": log + CHOOSE.format(LOWEST)})
    sweep(*ASKED, "--agent", "my_agent:act")
    assert "Moved" not in sweep(*ASKED, "--agent", "my_agent:act")[2]


@pytest.mark.slow
def test_code_that_is_edited_while_it_runs_does_not_pass_for_the_new_code(sweep, tmp_path):
    edit = f"import pathlib\npathlib.Path(__file__).write_text({CHOOSE.format(HIGHEST)!r})\n"
    write(tmp_path, {"my_agent.py": edit + CHOOSE.format(LOWEST)})
    old = sweep(*ASKED, "--agent", "my_agent:act")[1]
    assert sweep(*ASKED, "--agent", "my_agent:act")[1] != old


@pytest.mark.usefixtures("command")
def test_the_rules_of_an_outside_game_count(tmp_path, monkeypatch, request):
    source = (EXAMPLE / "tripeaks" / "rules.py").read_text(encoding="utf-8")
    (path := tmp_path / "edited_rules.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    card_envs.register_game("edited", "edited/Game-v0", importlib.import_module("edited_rules"))
    request.addfinalizer(lambda: GAMES.pop("edited"))
    code, before = UserCode.of(["random"], GAMES["edited"]), digest_of_game(GAMES["edited"])
    with code.watched():
        sources = code.sources()
    assert changed_files(sources) == []
    path.write_text(source + "RATE = 2\n", encoding="utf-8")
    assert changed_files(sources) == [path.name]
    assert digest_of_game(GAMES["edited"]) != before


@pytest.mark.slow
def test_an_edited_opponent_is_met_again_and_the_training_is_kept(sweep, tmp_path):
    from tests.learning.tiny import tiny_file

    write(tmp_path, {"my_rival.py": CHOOSE.format(LOWEST)})
    asked = tiny_file(tmp_path, "fan_tan"), "--seeds", 1, "--opponent", "my_rival:act", "--json"
    old = sweep(*asked)[1]
    (checkpoint,) = tmp_path.rglob("checkpoints/*")
    trained = checkpoint.read_bytes()
    write(tmp_path, {"my_rival.py": CHOOSE.format(HIGHEST)})
    status, new, _ = sweep(*asked)
    assert status == 0 and new != old and checkpoint.read_bytes() == trained


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "lacking", "is_stale"),
    [
        ("my_agent:act", ["sources"], True),
        ("learned", ["sources"], False),
        ("learned", ["sources", "loop_guard"], True),
        ("random", ["sources", "loop_guard"], False),
    ],
)
def test_an_earlier_releases_result_is_kept_if_it_holds(sweep, tmp_path, agent, lacking, is_stale):
    write(tmp_path, {"my_agent.py": CHOOSE.format(LOWEST)})
    right = sweep(*ASKED, "--agent", agent)[1]
    (part,) = results_in(tmp_path)
    stored = json.loads(part.read_text())
    part.write_text(json.dumps({key: stored[key] for key in stored if key not in lacking}))
    assert sweep(*ASKED, "--agent", agent)[1] == right
    assert (tmp_path / "out" / "stale").exists() == is_stale


@pytest.mark.parametrize(
    ("game", "agent", "opponent", "is_stale"),
    [
        ("go_fish", "learned", "random", True),
        ("fan_tan", "random", "learned", True),
        ("fan_tan", "heuristic", "random", False),
        ("fifty_two", "learned", "random", False),
    ],
)
def test_an_earlier_releases_result_of_a_retrained_network_is_stale(
    game, agent, opponent, is_stale
):
    result = {"game": game, "agent": agent, "opponents": [opponent], "loop_guard": True}
    assert bool(why_stale(result, has_user_code=False)) == is_stale


@pytest.mark.parametrize(
    "line", ["sweep golf --agent random", "sweep golf --method td --steps 1", "suite"]
)
def test_a_second_command_in_a_folder_is_refused(command, tmp_path, line):
    with locked(tmp_path / "out"):
        status, _, errors = command(*line.split(), "--serial", "--out", "out")
    assert status == 2 and "another process is writing to out" in errors
    assert [path.name for path in (tmp_path / "out").iterdir()] == [".lock"]
