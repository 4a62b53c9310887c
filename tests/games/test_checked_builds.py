"""The property suite again, with Numba's bounds checks on and with the rules uncompiled."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from card_envs.games import GAMES

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
WITH_BOUNDS = """
import card_envs, sys, tests.conftest
from tests.games.test_properties import follow_model, model_of
game = sys.argv[1]
for options in model_of(game).OPTIONS:
    follow_model(game, options, 50)
    batch = card_envs.make_batch(game, 64, seed=0, final_observation=True, **options)
    batch.reset()
    for turn in range(1200):
        batch.step(batch.sample_actions())
        if turn % 50 == 0:
            batch.resample_hidden(turn % batch.num_players, turn)
"""
UNCOMPILED = """
import card_envs, hashlib
for game in card_envs.games.GAMES:
    options = {"no_repeat": True} if game in ("klondike", "freecell") else {}
    batch, digest = card_envs.make_batch(game, 2, seed=0, **options), hashlib.sha256()
    batch.reset()
    for turn in range(150):
        step = batch.step(batch.sample_actions())
        digest.update(step.observation.tobytes() + step.action_mask.tobytes())
        if turn % 40 == 0:
            batch.resample_hidden(0, turn)
    print(game, digest.hexdigest())
"""


def run(script, *arguments, **variables):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script, *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("game", GAMES)
def test_no_rule_reaches_outside_an_array(game):
    status, _, errors = run(WITH_BOUNDS, game, NUMBA_BOUNDSCHECK="1", NUMBA_OPT="1")
    assert status == 0, errors


def test_the_rules_give_the_same_games_as_plain_python():
    status, games, errors = run(UNCOMPILED, NUMBA_DISABLE_JIT="1")
    assert status == 0, errors
    assert len(games.splitlines()) == len(GAMES)
    assert games == run(UNCOMPILED)[1]
