import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import card_envs
from tests.sweeps.helpers import run_python_on_loopback

pytest.importorskip("torch")
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def intervals(output):
    """The intervals that an example prints before and after training."""
    return [tuple(map(float, ends)) for ends in re.findall(r"\(([\d.]+)%? to ([\d.]+)%?\)", output)]


@pytest.fixture(scope="module")
def ppo():
    return runpy.run_path(str(EXAMPLES / "ppo_all_seats.py"))


@pytest.mark.slow
def test_plain_ppo_learns(ppo, capsys):
    ppo["main"](["--updates", "16", "--games", "12000"])
    before, after = intervals(capsys.readouterr().out)
    assert after[0] > before[1]


def test_plain_ppo_credits_a_reward_to_its_seat_whoever_moved(ppo):
    def turn(seat, rewards):
        rows = {"game": [0], "seat": [seat], "rewards": [rewards], "value": [0.0]}
        return {key: np.array(row) for key, row in rows.items()}

    turns = [turn(0, [0, 0]), turn(1, [2, -2]), turn(0, [0, 0]), turn(1, [-1, 1])]
    ppo["add_advantages"](turns, 1, 2, gae_lambda=0)
    assert [each["advantage"].item() for each in turns] == [2, -2, -1, 1]


def test_plain_ppo_returns_add_up_to_each_seats_rewards_from_that_turn_on(ppo):
    batch = card_envs.make_batch("fan_tan", 8, seed=0, autoreset=False)
    turns = ppo["play"](batch, ppo["ActorCritic"](batch))
    ppo["add_advantages"](turns, 8, 4, gae_lambda=1)
    for number, turn in enumerate(turns):
        later = np.zeros((8, 4))
        for each in turns[number:]:
            later[each["game"]] += each["rewards"]
        expected = later[turn["game"], turn["seat"]]
        assert turn["advantage"] + turn["value"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_rllib_learns_on_legal_moves_and_stays_on_loopback():
    for module in ("ray", "tree", "lz4", "ormsgpack", "tensorboardX", "pydantic", "pandas"):
        pytest.importorskip(module)
    # Klondike is the quickest to learn. A masked action, in training or after, raises an error.
    budget = "--iterations", 5, "--steps", 2000, "--games", 4000
    flags = "--env", "card_envs/KlondikeNoRepeat-v0", *budget
    before, after = intervals(run_python_on_loopback(EXAMPLES / "rllib_masks.py", *flags))
    # Random play gets 0.076, and a learner that is paid the opposite reward 0.080.
    assert after[0] > 0.09 > before[1]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_learns(capsys):
    pytest.importorskip("torchrl")
    runpy.run_path(str(EXAMPLES / "torchrl_pettingzoo.py"))["main"](
        ["--iterations", "4", "--games", "8000"]
    )
    before, after = intervals(capsys.readouterr().out)
    assert after[0] > before[1]
