import importlib.util
import sys
from pathlib import Path

import pytest

import card_envs
from card_envs.games import GAMES

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "tripeaks"


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    """Registers a game from the text of its module, until the test module ends."""
    names = []

    def register(name, source, **arguments):
        path = tmp_path_factory.mktemp(name) / f"{name}_rules.py"
        path.write_text(source, encoding="utf-8")
        spec = importlib.util.spec_from_file_location(path.stem, path)
        sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        card_envs.register_game(name, f"{name}/Game-v0", module, **arguments)
        names.append(name)
        return name

    yield register
    for name in names:
        del GAMES[name]


@pytest.fixture(scope="session")
def tripeaks_source():
    return (EXAMPLE / "tripeaks" / "rules.py").read_text(encoding="utf-8")
