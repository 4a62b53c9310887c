"""Every agent and solver, with Numba's bounds checks on."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from card_envs.games import GAMES

ROOT = Path(__file__).parents[2]
WITH_BOUNDS = """
import gc
gc.disable()  # Nearly all that Numba makes lives on, so collecting would only cost time.
import tests.conftest
import json, sys
import card_agents, card_envs
from card_agents.solvers import solve
from card_envs.games import GAMES
from tests.cases import model_of

BUDGETS = {"search": "search,nodes=300", "oracle": "oracle,nodes=3000"}


def play(game, name, options):
    agent = card_agents.load(BUDGETS.get(name, name), game, **options)
    batch = card_envs.make_batch(game, 4, seed=0, illegal="raise", **options)
    # Each new set of wild ranks costs a chart, so there the first games are played again.
    has_new_wilds = options.get("wilds") == "random"
    for step in range(120):
        if step % (30 if has_new_wilds else 120) == 0:
            batch.reset(0)
        batch.step(agent.act(batch))
    print(game, name)


def solve_some(game, options):
    for deal in range(1, 6):
        try:
            solve(game, deal, nodes=20_000, **options)
        except card_envs.DealOverError:
            continue
        print(game, "solver")


for game, names in json.loads(sys.argv[1]).items():
    for name in names:
        # These two do not play under all options.
        if name == "learned":
            for options in list(GAMES[game].ids.values())[:2]:
                play(game, name, options)
        elif name == "equilibrium":
            play(game, name, GAMES[game].ids["card_envs/FiftyTwoBluff-v0"] | {"num_players": 2})
        else:
            for options in model_of(game).OPTIONS:
                play(game, name, options)
    if GAMES[game].solitaire:
        for options in model_of(game).OPTIONS:
            solve_some(game, options)
"""


@pytest.mark.slow
@pytest.mark.parametrize("solitaire", [True, False], ids=["solitaires", "table games"])
def test_no_agent_reaches_outside_an_array(solitaire, run_cli):
    """Games of one kind share a process, which compiles their common rules once."""
    agents = {}
    for game in [name for name in GAMES if GAMES[name].solitaire == solitaire]:
        (listed,) = json.loads(run_cli("list", game, "--json")[1])["games"]
        agents[game] = listed["agents"]
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", WITH_BOUNDS, json.dumps(agents)],
        cwd=ROOT,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"},  # It compiles sooner.
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    solvers = ["solver", "oracle"] if solitaire else []
    played = {f"{game} {name}" for game, names in agents.items() for name in names + solvers}
    assert set(done.stdout.splitlines()) == played
