"""How often the lab asks a user's agent, and what it does with a wrong answer."""

import json

import numpy as np
import pytest

import card_agents
from card_agents.agent.base import Agent
from card_agents.bluffing import baseline, definitions, exploitability, measure_bluffs, read_log
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import BET, CALL, PAT, STAY

# Every hand is a game, in which a player makes two or three decisions.
TABLE = {"num_players": 2, "max_hands": 1}
BRIEF = {"hands": 10, "response_hands": 0, **TABLE}
MOST_A_HAND = 3
ASKED = []


def always_bets(observations, masks):
    ASKED.append(len(masks))
    liked = np.array([BET, CALL, STAY, PAT])
    return liked[masks[:, liked].argmax(axis=1)]


class Slow:
    slow = True

    def play(self, turn):
        return always_bets(turn.observations, turn.masks)


@pytest.fixture(autouse=True)
def quick_and_uncounted(monkeypatch):
    monkeypatch.setattr(definitions, "_WATCHED", (256, 20))
    monkeypatch.setattr(baseline, "is_at_hand", lambda options: False)
    ASKED.clear()


def controls_in(report):
    return sum(row["first_bluffs"] for row in report.tables["bluffs"])


@pytest.mark.slow
@pytest.mark.parametrize("aivat", [False, True])
def test_a_report_asks_for_the_real_decisions_and_the_controls(aivat):
    about = {"hands": 200, "response_hands": 0, "aivat": aivat, **TABLE}
    report = measure_bluffs(always_bets, **about)
    real = 2 * 3 * report.tables["play"][0]["hands"]  # Both bet or call, stay, and draw.
    assert real < sum(ASKED) <= real + 2 * MOST_A_HAND * controls_in(report)
    ASKED.clear()
    measure_bluffs(always_bets, control=False, **about)
    assert sum(ASKED) == real


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "opponent", "seats", "more"),
    [
        (Slow, "loose", 1, {}),
        (Slow, Slow, 2, {"aivat": True}),
        ("bluffer", Slow, 1, {"response_hands": 0}),
    ],
)
def test_a_slow_agent_is_asked_only_for_the_real_ones(agent, opponent, seats, more, tmp_path):
    pytest.importorskip("pyarrow")
    report = measure_bluffs(agent, opponents=opponent, hands=40, log=tmp_path, **more, **TABLE)
    assert sum(ASKED) == read_log(tmp_path).read()["agent"].to_pylist().count("Slow") >= seats * 40
    assert "control=True" in report.about["why_no_control"]
    assert report.tables["bluffs"][0]["gain_a_game"] is None
    assert not report.tables["exploitability"]


def test_the_command_asks_a_slow_agent_for_more_only_on_request(run_cli):
    def report(*flags):
        ASKED.clear()
        line = f"bluff --agent {__name__}:Slow --hands 40 -o num_players=2 -o max_hands=1 --json"
        return json.loads(run_cli(*line.split(), *flags)[1])

    assert report()["play"][0]["hands"] == 40
    assert sum(ASKED) == 40 * 2 * 3
    assert report("--control")["bluffs"][0]["gain_a_game"] is not None
    assert sum(ASKED) > 40 * 2 * 3


@pytest.mark.slow
@pytest.mark.parametrize("aivat", [False, True])
def test_exploitability_asks_only_in_the_games_of_the_response(aivat):
    assert exploitability(always_bets, response_hands=0, aivat=aivat, **TABLE) == []
    assert not ASKED
    (row,) = exploitability(always_bets, response_hands=3000, aivat=aivat, **TABLE)
    assert row["chips_a_game_low"] > 1
    assert sum(ASKED) < 1.5 * 3000 * MOST_A_HAND  # To train, to compare two responses, to test.


@pytest.mark.slow
def test_aivat_adds_no_question_to_an_evaluation():
    counts = []
    for aivat in (False, True):
        ASKED.clear()
        card_agents.evaluate(always_bets, "FiftyTwoBluff-v0", 100, aivat=aivat, **TABLE)
        counts.append(sum(ASKED))
    assert counts[0] == counts[1]


class Subclass(Agent):
    def play(self, turn):
        return np.full(len(turn.masks), 46)


@pytest.mark.slow
@pytest.mark.parametrize("wrong", [46, -1, 10**9, STAY, "subclass"])
@pytest.mark.parametrize(
    "use",
    [
        lambda agent: measure_bluffs(agent, **BRIEF),
        lambda agent: measure_bluffs("tight", opponents=agent, aivat=True, **BRIEF),
        lambda agent: measure_bluffs("tight", reference=agent, **BRIEF),
        lambda agent: exploitability(agent, response_hands=10, **TABLE),
    ],
    ids=["agent", "opponent", "reference", "exploited"],
)
def test_an_action_that_is_not_legal_is_named(use, wrong):
    def answers(observations, masks):
        return np.full(len(masks), wrong)

    like = card_agents.load("tight", "FiftyTwoBluff-v0", **TABLE)
    with pytest.raises(InputError, match="46" if wrong == "subclass" else f"{wrong}|stay"):
        use(Subclass(like.game, like.options, 0) if wrong == "subclass" else answers)
