"""As plain Python, every index of the training loop is checked."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np
from card_agents.learning import load_config
from card_agents.learning.fast_ppo.trainer import FastPpoTrainer

for game, options, settings in [
    ("golf", {"thoughtful": True}, {"n_steps": 1}),
    ("klondike", {"max_steps": 6}, {"memory": True, "n_steps": 4}),
    ("freecell", {"max_steps": 4, "observation": "raw"}, {}),
    ("la_belle_lucie", {"cycles": 1}, {}),
    ("go_fish", {"num_players": 6, "hand_size": 2, "observation": "raw"}, {"critic": "all_hands"}),
    ("fan_tan", {"false_pass": True, "max_turns": 12}, {"opponents": ["self", "random"]}),
]:
    settings |= {"width": 16, "batch_size": 4, "num_envs": 4}
    config = load_config(game, method="fast_ppo", steps=1, options=options, fast_ppo=settings)
    trainer = FastPpoTrainer(config)
    trainer.compile()
    assert trainer.update(0, 0).steps > 0
    assert all(np.isfinite(each).all() for each in trainer.arrays().values())
"""


@pytest.mark.slow
def test_the_loop_reaches_outside_no_array():
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", SCRIPT]
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
