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
import tests.conftest
import sys
import card_agents, card_envs
from card_agents.solvers import solve
from card_envs.games import GAMES
from tests.cases import model_of

game, *names = sys.argv[1:]
BUDGETS = {"search": "search,nodes=300", "oracle": "oracle,nodes=3000"}


def play(name, options):
    agent = card_agents.load(BUDGETS.get(name, name), game, **options)
    batch = card_envs.make_batch(game, 4, seed=0, illegal="raise", **options)
    batch.reset()
    for _ in range(120):
        batch.step(agent.act(batch))
    print(name)


for name in names:
    # These two do not play under all options.
    if name == "learned":
        for options in list(GAMES[game].ids.values())[:2]:
            play(name, options)
    elif name == "equilibrium":
        play(name, GAMES[game].ids["card_envs/FiftyTwoBluff-v0"] | {"num_players": 2})
    else:
        for options in model_of(game).OPTIONS:
            play(name, options)

if GAMES[game].solitaire:
    for options in model_of(game).OPTIONS:
        for deal in range(1, 6):
            try:
                solve(game, deal, nodes=20_000, **options)
            except card_envs.DealOverError:
                continue
            print("solver")
"""


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_no_agent_reaches_outside_an_array(game, run_cli):
    (listed,) = json.loads(run_cli("list", game, "--json")[1])["games"]
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", WITH_BOUNDS, game, *listed["agents"]],
        cwd=ROOT,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"},  # It compiles sooner.
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    solvers = {"solver", "oracle"} if GAMES[game].solitaire else set()
    assert set(done.stdout.split()) == {*listed["agents"], *solvers}
