"""The solitaires' search: a beam on the value network, and then worlds."""

import copy
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.learning import load_config, train
from card_agents.search.planner import Decision
from card_envs.cards import members
from card_envs.games.klondike.view import hidden
from tests.learning.tiny import tiny

TUNING = {"first_deal": 10**9}


def decisions(game, agent, steps):
    batch = card_envs.make_batch(game, 1, seed=2, illegal="raise")
    step = batch.reset()
    for _ in range(steps):
        known = batch.snapshot()
        seen = step.observation[0], step.action_mask[0]
        yield batch, Decision(*known.copy_of_one(0), *seen)
        step = batch.step(agent.act(batch))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["Klondike-v0", "KlondikeOpen-v0"])
def test_a_line_is_legal_in_every_world_and_shows_a_card_only_at_its_end(game):
    agent, longest = card_agents.load("search,nodes=1000", game), 0
    world = card_envs.make_batch(game, 1, autoreset=False, illegal="raise")
    for number, (batch, decision) in enumerate(decisions(game, agent, 120)):
        lines, _ = agent.best_lines(decision)
        assert [line.value for line in lines] == sorted(
            (line.value for line in lines), reverse=True
        )
        for line in lines:
            world.restore(batch.snapshot())
            world.resample_hidden(0, seed=number)
            unseen = hidden(world.state_of(0))
            for action in line.plan:
                assert hidden(world.state_of(0)) == unseen
                world.step([action])
            assert (hidden(world.state_of(0)) != unseen) == line.shows
            longest = max(longest, len(line.plan))
    assert longest > 5


def test_a_beam_does_not_depend_on_those_before_it():
    game = "KlondikeOpenNoRepeat-v0"
    agent, guide = card_agents.load("search", game), card_agents.load("learned", game)
    for _, decision in decisions(game, guide, 100):
        assert agent.best_lines(decision) == agent.best_lines(decision)


@pytest.mark.parametrize(
    ("options", "network"),
    [
        ({}, "klondike_td"),
        ({"draw": 1}, "klondike_td"),
        ({"draw": 1, "passes": 2}, "klondike_td"),
        ({"passes": 1}, "klondike_td"),
        ({"draw": 1, "passes": 1}, "klondike_one_pass_td"),
        ({"passes": None}, "klondike_unlimited_td"),
        ({"draw": 1, "passes": None}, "klondike_unlimited_td"),
        ({"passes": None, "worry_back": True, "auto_foundation": "none"}, "klondike_open_td"),
    ],
)
def test_klondike_takes_the_network_of_its_kind_of_rules(options, network):
    config = card_agents.load("search", "klondike", **options).value_function.config
    assert config.options == load_config(network).options


def test_a_wide_beam_finds_the_ways_to_the_next_card():
    agent, counts = card_agents.load("search,nodes=8000", "golf"), []
    guide, trial = (
        card_agents.load("heuristic", "golf"),
        card_envs.make_batch("golf", 1, autoreset=False),
    )

    def endings(snapshot):
        """What is left of the columns where the next card must be drawn."""
        playable = np.flatnonzero(trial.restore(snapshot).action_mask[0, :52])
        found = set() if playable.size else {int(trial.state_of(0).in_columns)}
        for card in playable:
            trial.restore(snapshot)
            trial.step([card])
            found |= endings(trial.snapshot())
        return found

    for batch, decision in decisions("golf", guide, 150):
        expected, found = endings(batch.snapshot()), set()
        for line in agent.best_lines(decision)[0]:
            trial.restore(batch.snapshot())
            for action in line.plan:
                trial.step([action])
            found.add(int(trial.state_of(0).in_columns))
        assert found <= expected
        if len(expected) <= agent.lines:
            counts.append((len(found), len(expected)))
    found, expected = np.array(counts).T
    assert found.max() > 4
    assert found.sum() > 0.95 * expected.sum()  # Of two ways that rate just the same, it keeps one.


@pytest.mark.parametrize("game", ["klondike", "golf"])
def test_in_a_set_of_worlds_each_hidden_spot_gets_each_hidden_card_once(game):
    agent = card_agents.load("search", game)
    _, decision = next(decisions(game, agent, 1))
    cards = members(agent.view.hidden(decision.records[0]))
    worlds = np.empty(2 * len(cards), decision.records.dtype)
    agent.world_source(decision, 7)(0, worlds)
    spots = (worlds["pile"].astype(int) * 64 + worlds["depth"])[:, cards]
    assert agent.worlds_at_first(decision.records[0]) == len(cards) > 15
    for one_set in np.split(spots, 2):
        assert all(set(own) == set(one_set[0]) for own in one_set.T)
    assert len(np.unique(spots, axis=0)) == len(spots)


@pytest.mark.slow
def test_search_takes_the_network_of_a_run(tmp_path):
    folder = train(load_config("golf", method="td", steps=1), tmp_path / "run").folder
    own = card_agents.evaluate("search", "golf", 300, nodes=500, run=folder, **TUNING)
    shipped = card_agents.evaluate("search,nodes=500", "golf", 300, **TUNING)
    assert own.agent == f"search,nodes=500,run={folder}"
    assert shipped.against(own)["mean_return_lead_interval"][0] > 0


def test_a_run_that_search_cannot_use_is_refused(tmp_path):
    folder = train(tiny("golf"), tmp_path / "run").folder
    for run, cause in [
        (folder, "no run of the method td"),
        (tmp_path / "none", "no such folder"),
        (tmp_path / "a,b", "no comma"),
        (3, "the folder of a run"),
    ]:
        with pytest.raises(card_envs.InputError, match=cause):
            card_agents.load("search", "golf", run=run)
    with pytest.raises(card_envs.InputError, match="trained for golf"):
        card_agents.load(f"search,run={folder}", "klondike")


@pytest.mark.parametrize("name", ["learned", "search,nodes=5000"])
def test_a_pickled_agent_plays_the_same(name):
    agent = card_agents.load(name, "golf")
    first = card_agents.evaluate(agent, "golf", 16, **TUNING)
    again = card_agents.evaluate(pickle.loads(pickle.dumps(agent)), "golf", 16, **TUNING)
    assert np.array_equal(first.returns, again.returns)


@pytest.mark.parametrize("game", ["golf", "GolfRaw-v0"])
def test_a_copy_of_search_on_a_run_needs_the_run_no_more(game, tmp_path):
    folder = train(load_config("golf", method="td", steps=1), tmp_path / "run").folder
    agent = card_agents.load("search", game, nodes=200, run=folder)
    first = card_agents.evaluate(agent, game, 4, **TUNING)
    shutil.rmtree(folder)
    for other in (pickle.loads(pickle.dumps(agent)), copy.deepcopy(agent)):
        assert np.array_equal(card_agents.evaluate(other, game, 4, **TUNING).steps, first.steps)


@pytest.mark.slow
def test_learned_and_search_need_no_extra():
    script = """
import sys
for name in ("torch", "stable_baselines3", "sb3_contrib", "scipy", "pyarrow", "matplotlib"):
    sys.modules[name] = None
import card_agents
for game in ("klondike", "freecell", "golf", "la_belle_lucie"):
    card_agents.load("learned", game), card_agents.load("search", game)
for game in ("go_fish", "fifty_two", "fan_tan"):
    card_agents.load("learned", game)
for agent in ("learned", "search,nodes=5000"):
    assert card_agents.evaluate(agent, "golf", 8).mean_return > 0.7
"""
    subprocess.run([sys.executable, "-c", script], check=True)
