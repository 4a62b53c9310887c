"""Grades against `equilibrium`."""

import csv
import json

import numpy as np
import pytest

import card_envs
from card_agents import grade, load
from card_agents.evaluation.protocol import plan
from card_agents.games.fifty_two.theory.action_values import action_values_for
from card_agents.records import Record, Recorder
from card_envs.cards import NAMES
from card_envs.games.fifty_two.actions import FOLD, STAY
from tests.bluffing.planted import is_near, measured

pytestmark = pytest.mark.slow
TWO = {"num_players": 2, "betting": "limit", "match_cap": 8, "max_hands": 20}
WEAK, FIVE_ACES, KINGS = "2C 3D 7H 8S JC", "AC AD AH AS 5C", "KC KD KH 2S 7D"


def game(first, second, *moves, agents=("ann", "bob"), **fields):
    hands = [first.split(), second.split()]
    stock = [card for card in NAMES if card not in hands[0] + hands[1]]
    deal = {"hands": hands, "stock": stock, "dealer": 1}
    options = TWO | fields.pop("options", {})
    return Record("fifty_two", options, 0, deal, [*agents], moves=[*moves], **fields)


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        (tmp_path / "games.jsonl").write_text("".join(each.as_line() for each in records))
        return tmp_path / "games.jsonl"

    return save


def test_values_that_follow_from_the_rules_alone(saved):
    # In a last hand, to fold to a bet wins nothing more. Five aces beat every hand that is left.
    last = {"options": {"max_hands": 1}}
    moves = grade(saved(game(WEAK, FIVE_ACES, "bet", "fold", **last))).moves
    facing = moves[1]
    assert facing["values"]["fold"] == pytest.approx(0, abs=1e-4) and facing["mistake"]
    assert facing["loss"] == facing["best_value"] >= 4  # The pot.
    assert facing["best_move"] in ("call", "raise")


def test_each_discard_has_a_value_of_its_own(saved):
    moves = "check", "check", "stay", "stay", "discard KC KD"
    draw = grade(saved(game(KINGS, FIVE_ACES, *moves))).moves[-1]
    values = draw["values"]
    assert len(values) == 26 and draw["best_move"].split() == ["discard", "7D", "2S"]
    assert values["discard 7D 2S"] > values["pat"] > values["discard KC KD"] and draw["loss"] > 0.5


def test_a_grade_is_the_same_wherever_the_hidden_cards_and_coins_lie():
    batch = card_envs.make_batch("fifty_two", 64, seed=0, **TWO)
    values_of, step = action_values_for(batch.options), batch.reset()
    for seed in range(8):
        real = values_of(step.observation, step.action_mask, batch.records)
        snapshot, other = batch.snapshot(), batch.resample_hidden(step.player, seed)
        guess = values_of(other.observation, other.action_mask, batch.records)
        assert np.array_equal(real.values, guess.values, equal_nan=True)
        assert (np.isfinite(real.values) == (step.action_mask == 1)).all()
        batch.restore(snapshot)
        step = batch.step(batch.sample_actions())


def test_a_move_that_equilibrium_never_makes_is_flagged_and_still_graded(run_cli, saved):
    # It never raises and then stands pat after the other has drawn three.
    usual = game(WEAK, KINGS, "check", "check", "fold", "stay")
    odd = game(
        WEAK,
        KINGS,
        "check",
        "bet",
        "raise",
        "raise",
        "call",
        "stay",
        "stay",
        "discard 2C 3D 7H",
        "pat",
    )
    moves = grade(path := saved(usual, odd)).moves
    assert not any(move["off_path"] for move in moves[:6]) and moves[-1]["off_path"]
    assert None not in moves[-1]["values"].values()
    assert "equilibrium never makes" in run_cli("grade", path)[1]


def test_equilibrium_loses_next_to_nothing_and_the_lab_agrees_with_grade(tmp_path):
    with Recorder(path := tmp_path / "games.jsonl") as recorder:
        for agent in ("equilibrium", "tight"):
            plan(agent, "fifty_two", 200, opponents="equilibrium", **TWO).run(recorder)
    assert 0 <= grade(path, "equilibrium").mean_loss < 0.002
    (row,) = grade(path, "tight").players
    about = {"opponents": "equilibrium", "control": False, "grades": True, **TWO}
    (play,) = measured("tight", 3000, **about).tables["play"]
    assert row["games"] == 200 and is_near(row, "loss_a_game", play["loss_a_game"])


def test_a_planted_mistake_costs_what_its_player_loses_in_chips():
    right = load("equilibrium", "fifty_two", **TWO)

    class Timid:
        def play(self, turn):
            shares = right.probabilities_in(turn)
            shares[:, FOLD] += 0.2 * shares[:, STAY]
            shares[:, STAY] *= 0.8
            return shares

    about = {"opponents": "equilibrium", "control": False, "grades": True, "aivat": True, **TWO}
    (play,) = measured(Timid(), 30_000, **about).tables["play"]
    assert play["loss_a_game_low"] > 0.3
    assert play["loss_a_game"] == pytest.approx(-play["aivat_chips_a_game"], rel=0.1)


def test_the_command_writes_names_as_text_and_names_what_is_wrong(run_cli, saved, tmp_path):
    names = "human", "=1+1\x1b[2J"
    path = saved(game(WEAK, FIVE_ACES, "bet", "fold", agents=names, subject="S 01"))
    path.write_text(path.read_text() + '{"version":1,"game":"fif')
    status, output, errors = run_cli("grade", path, "--out", tmp_path / "grades.csv")
    assert status == 0 and "\x1b" not in output and "cut off in the game of line 2" in errors
    with (tmp_path / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["player"] for row in rows] == ["S 01", "'=1+1\ufffd[2J"]
    assert json.loads(rows[0]["values"]).keys() == {"check", "bet"}
    for player in ("human", "S 01"):
        figures = json.loads(run_cli("grade", path, "--player", player, "--json")[1])
        assert (figures["moves"], figures["mean_loss"]) == (1, float(rows[0]["loss"]))
    for flags, cause in [
        (("--player", "eve"), "has no player 'eve'; its players are 'human'"),
        (("--out", path), "both name"),
        (("--out", "grades.txt"), "ends in .csv or .json"),
        (("--worlds", 1), "worlds must be"),
    ]:
        status, _, errors = run_cli("grade", path, *flags)
        assert status == 2 and cause in errors
    assert (
        "line 1: move 1, 'stay', is not legal"
        in run_cli("grade", saved(game(WEAK, KINGS, "stay")))[2]
    )


def test_the_replay_page_holds_the_grades_and_the_talk(run_cli, saved):
    notes = [{"message": "</script>", "claim": "flush"}, None]
    path = saved(game(WEAK, FIVE_ACES, "bet", "fold", notes=notes))
    assert run_cli("replay", path)[0] == 0
    text = path.with_suffix(".html").read_text(encoding="utf-8")
    (shown,) = json.loads(text.split('type="application/json">')[1].split("</script>")[0])["games"]
    assert [each["mistake"] for each in shown["grades"].values()] == [False, True]
    assert shown["talk"] == [['player_0 says "</script>"', "player_0 claims flush"], []]
