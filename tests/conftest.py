import gc
import importlib
import os
import tempfile
from pathlib import Path

import pytest

gc.set_threshold(50_000)  # Numba makes objects by the million while it compiles.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
# Equilibria are solved anew in each run, and none goes into the real cache.
_CACHE = tempfile.TemporaryDirectory()
os.environ["CARD_ENVS_CACHE"] = _CACHE.name


KUHN = Path(__file__).parents[1] / "docs" / "examples" / "kuhn"
_PUT_ASIDE = {}


def pytest_configure():
    """The suite is about our own games, whatever others are installed."""
    from card_envs.games import GAMES, OUR_GAMES

    for name in set(GAMES) - {game.name for game in OUR_GAMES}:
        _PUT_ASIDE[name] = GAMES.pop(name)


@pytest.fixture(scope="session")
def kuhn():
    """The name of the example package's Kuhn poker. Only the tests that ask for it see the game."""
    from card_envs.games import GAMES

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(KUHN)
        importlib.import_module("kuhn")
    _PUT_ASIDE["kuhn"] = GAMES.get("kuhn") or _PUT_ASIDE["kuhn"]
    return "kuhn"


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    from card_envs.games import GAMES

    GAMES.pop("kuhn", None)
    if "kuhn" in _PUT_ASIDE and "kuhn" in item.fixturenames:
        GAMES["kuhn"] = _PUT_ASIDE["kuhn"]


DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The path of a file of outside programs' results, which the repository does not hold."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"the outside data set {name} is not beside the checkout")
        return DATA / name

    return find


@pytest.fixture
def run_cli(capsys):
    """Runs `card-envs` in this process, and gives its status, stdout and stderr."""
    from card_agents.cli import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
