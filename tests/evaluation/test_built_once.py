"""An agent is built once in a process, and still plays each part as a new one would."""

import dataclasses
import json
import pickle

import numpy as np
import pytest

import card_agents
from card_agents.bluffing import exploitability
from card_agents.evaluation.protocol import plan
from tests.bluffing.planted import measured

BUILT = []
DUEL = {"num_players": 2, "max_hands": 1}


class Counted:
    """Its moves depend on its seed, on its number of slots, and on all that it has played."""

    slow = True

    def __init__(self):
        BUILT.append(self)

    def start(self, setting):
        self.random = np.random.default_rng([setting.seed, setting.num_slots])

    def play(self, turn):
        return ((1 + self.random.random(turn.masks.shape)) * turn.masks).argmax(axis=1)


class Other(Counted):
    pass


NAME, OTHER = f"{__name__}:Counted", f"{__name__}:Other"


@pytest.fixture(autouse=True)
def none_built():
    BUILT.clear()


@pytest.mark.parametrize("agent", [Counted, NAME])
def test_an_evaluation_of_many_parts_builds_a_class_once(agent):
    card_agents.evaluate(agent, "golf", 40)
    assert len(BUILT) == 1


def test_a_class_on_both_sides_has_one_instance_for_each():
    card_agents.evaluate(Counted, "fifty_two", 60, opponents=Counted, num_players=3, max_hands=1)
    assert len(BUILT) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "game", "about"),
    [
        (Counted, "golf", {}),
        ("search,nodes=50", "golf", {}),
        (Counted, "fifty_two", {"opponents": Counted, **DUEL}),
        ("bluffer", "fifty_two", {"opponents": Counted, "observation": "raw", **DUEL}),
    ],
)
def test_a_part_is_played_as_by_new_agents_whatever_came_before(agent, game, about):
    evaluation = plan(agent, game, 38, **about)
    assert len(evaluation.parts[-1]) < len(evaluation.parts[0])
    by_new_agents = [evaluation.with_new_agents().play(part).returns for part in evaluation.parts]
    assert np.array_equal(evaluation.run().returns, np.concatenate(by_new_agents))


def test_an_agent_that_the_user_has_loaded_keeps_its_seed():
    agent = card_agents.load("random", "golf", seed=7)
    card_agents.evaluate(agent, "golf", 4)
    assert agent.seed == 7


def test_a_worker_builds_the_agent_once_for_all_jobs_of_an_evaluation():
    whole = plan(NAME, "golf", 24)
    expected = whole.run().returns
    sent = [pickle.dumps(dataclasses.replace(whole, parts=[part])) for part in whole.parts]
    assert np.array_equal(np.vstack([pickle.loads(job).run().returns for job in sent]), expected)
    assert len(BUILT) == 2  # One to check the evaluation, and the worker's.


@pytest.mark.slow
def test_a_sweep_builds_the_agent_once_to_check_it_and_once_to_play(run_cli, tmp_path):
    line = "sweep", "golf", "--agent", NAME, "--games", 40, "--serial", "--out", tmp_path / "sweep"
    assert run_cli(*line)[0] == 0
    assert len(BUILT) == 2


class WithoutStart:
    """Nothing tells it that another evaluation begins."""

    play = Counted.play

    def __init__(self):
        self.random = np.random.default_rng(0)


def test_an_agents_result_does_not_depend_on_who_else_is_listed(run_cli):
    line = f"eval go_fish --json --games 8 --opponent {__name__}:WithoutStart --agent random"
    alone = json.loads(run_cli(*line.split())[1])
    first, second = json.loads(run_cli(*line.split(), "--agent", "random")[1])["results"]
    assert first["mean_steps"] == second["mean_steps"] == alone["mean_steps"]


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Other starts anew")
def test_the_lab_builds_a_class_once():
    measured(Counted, 50, opponents="tight", control=True, **DUEL)
    exploitability(Other, response_hands=10, **DUEL)
    assert [type(each) for each in BUILT] == [Counted, Other]
