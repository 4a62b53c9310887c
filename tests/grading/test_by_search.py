"""Grades from a search's worlds, and from the solver."""

import math

import numpy as np
import pytest

import card_envs
from card_agents import grade
from card_agents.evaluation.protocol import plan
from card_agents.grading.graders import grade_decisions
from card_agents.records import Record, Recorder
from card_agents.solvers import solve
from card_envs.engine.single import BatchOfOne

pytestmark = pytest.mark.slow
WITH_HIDDEN_CARDS = [
    ("klondike", {"observation": "raw"}),
    ("golf", {}),
    ("la_belle_lucie", {}),
    ("go_fish", {}),
    ("fan_tan", {}),
    ("fifty_two", {"wilds": "dealer", "num_players": 2, "max_draw": 0}),  # It has no equilibrium.
]


@pytest.mark.parametrize(("game", "options"), WITH_HIDDEN_CARDS)
def test_a_grade_is_the_same_wherever_the_hidden_cards_lie(game, options):
    batch = card_envs.make_batch(game, 1, seed=3, **options)
    step, real, guessed = batch.reset(), [], []
    while len(real) < 5:
        if step.action_mask.sum() > 1:
            real.append(batch.snapshot())
            batch.resample_hidden(step.player, 1)
            guessed.append(batch.snapshot())
            batch.restore(real[-1])
        step = batch.step(batch.sample_actions())
    for one, other in zip(*(grade_decisions(each, 4, 0) for each in (real, guessed)), strict=True):
        assert one.method == "search" and np.isfinite(one.values).sum() > 1
        assert np.array_equal(one.values, other.values, equal_nan=True)


@pytest.fixture(scope="module")
def fan_tan(tmp_path_factory):
    with Recorder(path := tmp_path_factory.mktemp("games") / "games.jsonl") as recorder:
        plan("heuristic", "fan_tan", 24).run(recorder)
    return path


def test_standard_errors_match_the_noise_of_other_worlds(fan_tan):
    one, other = (grade(fan_tan, "heuristic", worlds=40, seed=seed).moves for seed in (0, 1))
    surprises = [
        (a["values"][move] - b["values"][move]) / math.hypot(error, b["errors"][move])
        for a, b in zip(one, other, strict=True)
        for move, error in a["errors"].items()
        if error
    ]
    assert len(surprises) > 300 and 0.8 < np.std(surprises) < 1.2


def test_noise_is_not_counted_as_a_loss(fan_tan):
    """The best of the noisy values would put a loss of over 1 chip on every move here."""
    noisy = grade(fan_tan, "heuristic", worlds=2)
    by_noise = np.mean([max(move["values"].values()) - move["value"] for move in noisy.moves])
    assert abs(noisy.mean_loss) < by_noise / 2
    good, poor = (grade(fan_tan, name, worlds=40).mean_loss for name in ("heuristic", "random"))
    assert good + 0.1 < poor


def test_in_an_open_solitaire_only_the_move_that_throws_the_game_away_loses(tmp_path):
    options, random = {"thoughtful": True}, np.random.default_rng(0)
    deals = [deal for deal in range(1, 30) if solve("golf", deal).verdict == "won"][:3]
    with Recorder(path := tmp_path / "games.jsonl") as recorder:
        for deal in deals:
            batch, moves = BatchOfOne("golf", **options), []
            batch.begin(0, {"deal": deal})
            while not batch.finished[0]:
                moves.append(str(random.choice([*batch.legal_moves(0)])))
                batch.play(batch.legal_moves(0)[moves[-1]])
            assert not batch.current().won.item()
            recorder.save(Record("golf", options, 0, deal, moves=moves))
        recorder.save(Record("golf", options, 0, deals[0], moves=solve("golf", deals[0]).moves))
    moves = grade(path).moves
    assert {move["method"] for move in moves} == {"solver"}
    for line in range(1, 5):
        own = [move for move in moves if move["line"] == line]
        assert (
            sum(move["loss"] for move in own) == sum(move["mistake"] for move in own) == (line < 4)
        )
        assert [move["value"] for move in own] == sorted((m["value"] for m in own), reverse=True)


def test_a_file_of_several_games_has_no_common_mean(fan_tan, tmp_path):
    deal = next(deal for deal in range(1, 30) if solve("golf", deal).verdict == "won")
    golf = Record("golf", {}, 0, deal, moves=solve("golf", deal).moves)
    (path := tmp_path / "games.jsonl").write_text(
        fan_tan.read_text().splitlines(True)[0] + golf.as_line()
    )
    grades = grade(path, worlds=2)
    assert grades.mean_loss is None
    assert {row["game"] for row in grades.players} == {"fan_tan", "golf"}
    assert {row["mean_loss_low"] for row in grades.players} == {None}  # One deal is too few.
