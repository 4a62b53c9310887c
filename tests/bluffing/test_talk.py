"""Lies are counted apart from bluffs."""

import numpy as np
import pytest

from card_agents import evaluate, load
from card_agents.bluffing import read_log, report_from_log
from card_agents.evaluation.protocol import plan
from card_agents.records import Recorder
from card_envs import InputError
from card_envs.games.fifty_two.actions import FOLD
from card_envs.poker import HAND_CLASSES, evaluate_hands, hand_class
from tests.bluffing.planted import briefly, is_near, measured, row_of

TABLE = {"num_players": 3, "max_hands": 2, "max_draw": 0}


class Talker:
    """It plays like a built-in agent, and claims a class with every move."""

    def __init__(self, agent, lie_rate):
        self._agent = load(agent, "FiftyTwoBluff-v0", **TABLE)
        self._lie_rate, self._random = lie_rate, np.random.default_rng(0)

    def play(self, turn):
        cards = np.nonzero(turn.observations[:, :52])[1].reshape(-1, 5)
        for row, held in enumerate(hand_class(evaluate_hands(cards, "5 9 Q"))):
            lies = self._random.random() < self._lie_rate
            turn.say(row, "=hello", HAND_CLASSES[(8 + (held != 9)) if lies else held])
        return self._agent.probabilities_in(turn)


class Listener:
    """It never folds, unless it has heard five of a kind claimed in this hand."""

    reads_text = True

    def play(self, turn):
        weights = turn.masks.astype(float)
        for row, seen in enumerate(turn.seen):
            this_hand = "\n".join(seen).rpartition("hand: ")[2]
            weights[row, FOLD] *= 10**9 * ("claims five of a kind" in this_hand)
        return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("agent", "bluff_rate", "lie_rate"), [("never_bluff", 0, 0.3), ("bluffer,rate=0.3", 0.3, 0)]
)
def test_a_liar_and_a_bluffer_each_read_their_own_rate_and_0_for_the_other(
    agent, bluff_rate, lie_rate
):
    report = measured(Talker(agent, lie_rate), 3000, opponents="tight", control=False, **TABLE)
    bluffs, (talk,) = row_of(report, "bluffs"), report.tables["talk"]
    assert is_near(bluffs, "attempt_rate", bluff_rate) and is_near(talk, "lie_rate", lie_rate)
    assert (bluffs["bluffs"] > 0, talk["lies"] > 0) == (bluff_rate > 0, lie_rate > 0)
    assert (
        talk["claims"] == talk["decisions"]
        and talk["lies"] == talk["overclaims"] + talk["underclaims"]
    )
    by_move = {(row["phase"], row["move"]): row for row in report.tables["lies_by_move"]}
    assert by_move.get(("betting", "bluff"), {"claims": 0})["claims"] == bluffs["bluffs"]


@pytest.mark.parametrize(("opponent", "is_believed"), [(Listener(), True), ("loose", False)])
def test_a_lie_is_believed_only_by_opponents_who_listen(opponent, is_believed):
    class Boaster(Talker):
        def play(self, turn):
            for row in np.flatnonzero(self._random.random(len(turn.masks)) < 0.3):
                turn.say(row, claim="five of a kind")
            return self._agent.probabilities_in(turn)

    report = measured(Boaster("loose", 0), 1500, opponents=opponent, control=False, **TABLE)
    row = next(
        r for r in report.tables["belief"] if (r["phase"], r["move"]) == ("betting", "passive")
    )
    assert (row["overclaim_fold_rate"] == 1) == is_believed
    assert row["overclaim_excess_low"] > 0.5 if is_believed else is_near(row, "overclaim_excess", 0)


def test_talk_changes_no_game_and_reads_the_same_from_play_a_log_and_records(tmp_path):
    about = {"opponents": "tight", **TABLE}
    silent = evaluate(Talker("tight", 0)._agent, "FiftyTwoBluff-v0", 60, **about)
    assert (
        evaluate(Talker("tight", 1), "FiftyTwoBluff-v0", 60, **about).returns == silent.returns
    ).all()

    played = measured(Talker("tight", 1), 90, control=False, log=tmp_path / "log", **about)
    with Recorder(tmp_path / "games.jsonl") as recorder:
        games = played.tables["play"][0]["games"]
        plan(Talker("tight", 1), "FiftyTwoBluff-v0", games, **about).run(recorder)
    for source in ("log", "games.jsonl"):
        with briefly():
            tables = report_from_log(tmp_path / source).tables
        for name in ("talk", "lies_by_move", "belief"):
            assert tables[name] and tables[name] == [*map(pytest.approx, played.tables[name])], name
    log = read_log(tmp_path / "log").read().to_pandas()
    assert set(log.message[log.studied]) == {"=hello"} and log.message[~log.studied].isna().all()
    assert (log.lie == (log.studied & (log.claim != log.hand_class))).all()
    played.write(tmp_path / "report.html")
    assert "Is it believed?" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("game", "talk", "cause"),
    [
        ("fifty_two", (0, "x" * 201), "at most 200 characters, not 201"),
        ("fifty_two", (0, "", "a good hand"), "a claim is one of high card, pair"),
        ("fifty_two", (0, 5), "a message is text"),
        ("fifty_two", (99, "hello"), "row must be"),
        ("go_fish", (0, "hello"), "table talk only in fifty_two"),
    ],
)
def test_bad_talk_is_refused(game, talk, cause):
    class Speaker:
        def play(self, turn):
            turn.say(*talk)
            return turn.masks.argmax(axis=1)

    with pytest.raises(InputError, match=cause):
        evaluate(Speaker(), game, 4)
