"""Pickled opponents: those of the second release play on, and today's are stored by name."""

import json
import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import pytest

import card_agents
import card_envs
from tests.released.readings import digest, play_single
from tests.released.store_opponents import reading

STORED = Path(__file__).with_name("opponents_2")
READINGS = json.loads((STORED / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", READINGS)
def test_an_opponent_plays_on_as_it_did_in_the_release(name):
    assert reading(STORED / name) == READINGS[name]


@pytest.mark.parametrize(
    ("game", "opponent"),
    [
        ("FiftyTwoBluff-v0", "bluffer,rate=0.5"),
        ("FiftyTwoBluff-v0", "learned"),
        ("FanTanRaw-v0", "search,nodes=100"),
        ("GoFish-v0", "random"),
    ],
)
def test_a_named_opponent_is_pickled_as_its_name_and_goes_on_with_its_generator(game, opponent):
    env = card_envs.make_one_seat(game, opponent)
    env.reset(seed=1)
    list(play_single(env, steps=3))
    stored = pickle.dumps(env)
    texts = {text for _, text, _ in pickletools.genops(stored) if isinstance(text, str)}
    assert {text for text in texts if "card_agents" in text} == {"card_agents.registry"}
    assert digest(play_single(pickle.loads(stored), 20)) == digest(play_single(env, 20))


def test_a_pickled_agent_keeps_the_attributes_that_a_user_may_set():
    agent = card_agents.load("heuristic", "go_fish")
    agent.name, agent.slow, agent.loop_guard = "mine", True, False
    other = pickle.loads(pickle.dumps(agent))
    assert (other.name, other.slow, other.loop_guard) == ("mine", True, False)


WITHOUT_OLD_FILES = """
import gzip, importlib, pickle, pkgutil, sys
import card_agents

def imported():
    return any(name.startswith("card_agents.stored") for name in sys.modules)

def import_all(package):
    for found in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        if not found.name.endswith((".stored", ".__main__")):
            module = importlib.import_module(found.name)
            if found.ispkg:
                import_all(module)

import_all(card_agents)
card_agents.evaluate("heuristic", "golf", 2)
print(imported())
pickle.load(gzip.open(sys.argv[1]))
print(imported())
"""


@pytest.mark.slow
def test_the_code_for_old_files_is_imported_only_when_one_is_opened():
    command = [sys.executable, "-c", WITHOUT_OLD_FILES, STORED / "tight.pkl.gz"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == ["False", "True"], done.stderr
