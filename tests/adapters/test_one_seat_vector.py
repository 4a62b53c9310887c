import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from card_envs import ResetNeededError
from card_envs.adapters.one_seat_vector import OneSeatVectorEnv
from tests.cases import TABLES, id_of

pytestmark = pytest.mark.slow


def lowest(observations, masks):
    return masks.argmax(axis=1)


def highest(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("game", TABLES)
def test_it_plays_as_gymnasiums_own_vector_of_single_environments(game, mode):
    given = {"opponents": lowest, "max_episode_steps": 12}
    ours = gymnasium.make_vec(id_of(game), 3, autoreset_mode=mode, **given)
    theirs = gymnasium.make_vec(id_of(game), 3, "sync", {"autoreset_mode": mode}, **given)
    assert isinstance(ours, OneSeatVectorEnv)
    for seat, env in enumerate(theirs.envs):  # Our game i begins in seat i, a single one in seat 0.
        table = env.unwrapped._table
        table._restart_rotation = lambda rows, seats=table.seats, last=seat - 1: seats.fill(last)
    (observations, info), (expected, _) = ours.reset(seed=[5, 6, 7]), theirs.reset(seed=[5, 6, 7])
    np.testing.assert_array_equal(observations, expected)
    endings = 0
    for _ in range(40):
        actions = highest(info["action_mask"])
        (*outcome, info), (*expected, told) = ours.step(actions), theirs.step(actions)
        for own, other in zip(outcome[:3], expected[:3], strict=True):
            np.testing.assert_allclose(own, other, rtol=1e-6)
        ended = outcome[2] | outcome[3]
        np.testing.assert_array_equal(ended, expected[2] | expected[3])
        endings += ended.sum()
        if mode == AutoresetMode.SAME_STEP and ended.any():
            np.testing.assert_equal(list(info["final_obs"]), list(told["final_obs"]))
        if mode == AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeededError, match="reset_mask"):
                ours.step(actions)
            info = ours.reset(options={"reset_mask": ended})[1]
            theirs.reset(options={"reset_mask": ended})
    assert endings >= 6


def test_it_takes_our_agents_and_imports_no_learner():
    program = f"""
import sys, gymnasium, card_envs
env = gymnasium.make_vec({id_of("fan_tan")!r}, 8, opponents="heuristic")
seats = env.reset(seed=0)[1]["seat"]
env.step(env.sample_actions())
print(sorted(set(seats.tolist())), {{"torch", "stable_baselines3"}} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "[0, 1, 2, 3] set()"
