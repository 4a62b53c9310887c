"""Figures are right, and comparisons fair."""

import csv
import dataclasses
import itertools
import json
import pickle
import shutil
from collections import defaultdict

import numpy as np
import pytest

import card_agents
from card_agents.evaluation import report
from card_agents.evaluation.parts import split
from card_agents.evaluation.protocol import plan
from card_agents.evaluation.table import Watcher
from card_agents.learning import train
from card_agents.stats.intervals import interquartile_mean
from card_envs import make_batch
from tests.learning.tiny import tiny

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def pairs_run(tmp_path_factory):
    return train(tiny("go_fish", options={"reward": "pairs"}), tmp_path_factory.mktemp("r")).folder


@pytest.mark.slow
def test_an_agent_made_under_other_options_plays_by_those_that_it_meets():
    usual = card_agents.load("heuristic", "klondike")
    result = card_agents.evaluate(usual, "klondike", 600, passes=None)
    assert result.win_rate == pytest.approx(0.282, abs=5e-4)
    assert card_agents.evaluate(usual, "klondike", 10).options["passes"] == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "game", "options"),
    [
        ("heuristic", "klondike", {"passes": None}),
        ("learned", "klondike", {"passes": None}),
        ("heuristic", "golf", {"wrap": True}),
        ("search,nodes=200", "golf", {"wrap": True}),
        ("heuristic", "go_fish", {"set_size": 4}),
        ("heuristic", "fifty_two", {"max_draw": 1}),
        ("bluffer,rate=0.5", "fifty_two", {"max_draw": 1, "declare": "sequential"}),
    ],
)
def test_act_plays_as_if_loaded_with_the_games_options(agent, game, options):
    batch = make_batch(game, 8, seed=1, **options)
    batch.reset()
    usual = pickle.loads(pickle.dumps(card_agents.load(agent, game)))
    fitted = card_agents.load(agent, game, **options)
    for _ in range(40):
        actions = fitted.act(batch)
        assert np.array_equal(usual.act(batch), actions)
        batch.step(actions)


def test_a_network_that_cannot_adapt_warns(pairs_run):
    with pytest.warns(UserWarning, match="trained with wrap=False, but this game has wrap=True"):
        card_agents.evaluate(card_agents.load("learned", "golf"), "golf", 2, wrap=True)
    run, batch = card_agents.load(pairs_run, "go_fish"), make_batch("go_fish")
    batch.reset()
    with pytest.warns(UserWarning, match="trained with reward='pairs'"):
        run.act(batch)


def test_a_users_subclass_that_cannot_adapt_warns():
    class Mine(card_agents.Agent):
        def play(self, turn):
            return turn.masks.argmax(axis=1)

    card_agents.evaluate(Mine, "golf", 2, wrap=True)
    with pytest.warns(UserWarning, match="Mine was made for wrap=False"):
        card_agents.evaluate(card_agents.load(Mine, "golf"), "golf", 2, wrap=True)


@pytest.mark.slow
def test_an_id_fixes_every_option_and_only_a_bare_name_takes_the_runs(pairs_run, run_cli):
    def reward_in(*line):
        return json.loads(run_cli(*line, "--games", 8, "--json")[1])["options"]["reward"]

    assert card_agents.evaluate(pairs_run, "go_fish", 8).options["reward"] == "pairs"
    assert reward_in("eval", "go_fish", "--agent", pairs_run) == "pairs"
    with pytest.warns(UserWarning, match="reward='pairs'"):
        assert card_agents.evaluate(pairs_run, "GoFish-v0", 8).options["reward"] == "win"
        assert reward_in("eval", "GoFish-v0", "--agent", pairs_run) == "win"
        assert reward_in("eval", "GoFish-v0", "--agent", "random", "--opponent", pairs_run) == "win"


def lowest(observations, masks):
    return masks.argmax(axis=1)


READY_MADE = card_agents.load(lowest, "golf")


@pytest.mark.parametrize(("game", "options"), [("GolfWrap-v0", {}), ("golf", {"wrap": True})])
def test_a_ready_made_agent_plays_the_game_that_is_asked_for(game, options):
    name = "tests.evaluation.test_fair_figures:READY_MADE"
    expected = card_agents.evaluate(lowest, "golf", 20, wrap=True).returns
    for agent in (READY_MADE, name):
        assert np.array_equal(card_agents.evaluate(agent, game, 20, **options).returns, expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("eval GolfWrap-v0 --agent random --games 2", "wrap=True"),
        ("bench golf -o wrap=true --seconds 0.01", "wrap=True"),
        ("sweep golf -o wrap=true --agent random --games 2 --serial --out s", "wrap=True"),
        ("bluff --agent tight --hands 1 --response-hands 0 --out r.csv", "betting='limit'"),
    ],
)
def test_a_table_prints_the_options_that_are_not_defaults(
    run_cli, tmp_path, monkeypatch, line, shown
):
    monkeypatch.chdir(tmp_path)
    printed = run_cli(*line.split())[1]
    assert shown in printed
    assert "max_steps" not in printed


def test_a_comparison_of_unlike_results_names_what_differs():
    def measured(agent, **about):
        return card_agents.evaluate(agent, "go_fish", 8, **about)

    usual = measured("heuristic")
    assert measured("random").against(usual)["mean_return_lead"] < 0
    with pytest.warns(UserWarning, match="reward='pairs' and reward='win'"):
        measured("random", reward="pairs").against(usual)
    with pytest.warns(UserWarning, match="opponents.*heuristic.*random"):
        measured("random", opponents="heuristic").against(usual)
    one, other = ((lambda seen, masks, at=at: masks.argmax(axis=at)) for at in (1, -1))
    first = measured("random", opponents=one)
    measured("heuristic", opponents=one).against(pickle.loads(pickle.dumps(first)))
    measured("heuristic", opponents=one).against(first)
    with pytest.warns(UserWarning, match="opponents are other objects"):
        measured("heuristic", opponents=other).against(first)


class Rows(Watcher):
    """Notes each deal's batch and row, for every seating."""

    def __init__(self):
        self.batches, self.places = 0, defaultdict(list)

    def dealt(self, table, seeds, deals):
        self.batches += 1
        for row, seed in enumerate(seeds):
            self.places[seed].append((self.batches, row))


class Slow:
    slow = True

    def play(self, turn):
        return turn.masks.argmax(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["random", Slow])
@pytest.mark.parametrize(("game", "players"), [("go_fish", 2), ("fan_tan", 4), ("fifty_two", 6)])
def test_the_seatings_of_a_deal_share_no_batch_and_no_row(agent, game, players):
    plan(agent, game, 17 * players, num_players=players).run(rows := Rows())
    assert len(rows.places) == 17
    for places in rows.places.values():
        batches, at = zip(*places, strict=True)
        assert len(set(batches)) == len(set(at)) == players


def test_parts_cover_the_deals_and_none_has_fewer_than_there_are_seats():
    for count in (*range(1, 40), *range(2047, 2053), 4097):
        for size in (2048, 8):
            parts = split(range(5, 5 + count), 4, size)
            assert [deal for part in parts for deal in part] == list(range(5, 5 + count))
            assert min(map(len, parts)) >= min(count, 4)


def test_one_call_does_not_show_the_hidden_hands_of_the_next():
    options = {"num_players": 2, "max_hands": 1, "max_draw": 0}
    layout, calls = make_batch("fifty_two", **options).observation_layout, []

    def remembering(observations, masks):
        calls.append([hand.tobytes() for hand in layout.split(observations)["hand"]])
        return masks.argmax(axis=1)

    class Hands(Watcher):
        def dealt(self, table, seeds, deals):
            both = [layout.split(table.batch.observe(seat))["hand"] for seat in (0, 1)]
            facing.update((a.tobytes(), b.tobytes()) for a, b in zip(*both, strict=True))

    facing = set()
    plan(remembering, "fifty_two", 600, **options).run(Hands())
    for shift in (-1, 0, 1):
        pairs = [
            pair
            for before, after in itertools.pairwise(calls)
            for pair in zip(np.roll(np.array(before, object), shift), after, strict=False)
        ]
        assert len(pairs) > 300
        assert sum(pair in facing or pair[::-1] in facing for pair in pairs) < 10


def test_the_interval_of_a_pooled_win_rate_is_of_shares():
    results = [card_agents.evaluate("random", "golf", 4)] * 3
    results[0] = dataclasses.replace(results[0], won=np.ones_like(results[0].won))
    middle = report.figures(results, seeds_by_config={"one": [0, 1, 2]})["interquartile_mean"]
    assert middle["win_rate_interval"] == (0, 1)


@pytest.mark.slow
def test_runs_are_pooled_by_config(run_cli, tmp_path):
    short = [train(tiny("golf", seed=seed), tmp_path / str(seed)).folder for seed in range(3)]
    config = tiny("golf")
    long = train(config.replace(steps=2 * config.steps), tmp_path / "long").folder
    # Its config is the long run's, but it was stopped early.
    stopped = shutil.copytree(short[0], tmp_path / "stopped")
    shutil.copy(long / "config.toml", stopped)
    agents = [word for run in (*short, long, stopped, short[0]) for word in ("--agent", run)]
    line = "eval", "golf", *agents, "--games", 50, "--out", tmp_path / "all.csv"

    whole = json.loads(run_cli(*line, "--json")[1])
    returns = np.array([each["mean_return"] for each in whole["results"]])
    middles = whole["interquartile_means"]
    assert [each["runs"] for each in middles] == [[*map(str, short)], [str(long)], [str(stopped)]]
    expected = [interquartile_mean(returns[:3])[0], returns[3], returns[4]]
    assert [each["mean_return"] for each in middles] == pytest.approx(expected)
    assert whole["interquartile_mean"] == middles[0]
    with (tmp_path / "all.csv").open(encoding="utf-8") as file:
        in_csv = [float(row["interquartile_mean_mean_return"]) for row in csv.DictReader(file)]
    assert in_csv == pytest.approx([expected[n] for n in (0, 0, 0, 1, 2, 0)])
    assert f"steps={2 * config.steps}, stopped at=" in run_cli(*line)[1]
