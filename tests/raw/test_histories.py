"""A seat's history, as a tensor, against the moves that were really made."""

import numpy as np
import pytest

from card_envs import InputError, make_batch
from tests.raw.tables import NAMES


def episodes(game, **options):
    """At each step: the moves so far as (seat from 0, action), seat 0's history, and the batch."""
    for seed in range(4):
        batch = make_batch(game, seed=seed, autoreset=False, **options)
        step, moves = batch.reset(), []
        while not batch.finished[0]:
            moves.append((int(step.player[0]), int((actions := batch.sample_actions())[0])))
            step = batch.step(actions)
            (low, high), history = batch.history_layout.bounds(), batch.history(0)[0]
            assert ((low <= history) & (history <= high)).all()
            yield moves, batch.history_layout.split(history), batch


def in_order(places):
    return np.argsort(places, kind="stable")[(places == 0).sum() :]


def test_golfs_history_is_the_waste_in_order():
    for moves, history, batch in episodes("golf"):
        waste = in_order(history["waste_place"])
        assert [NAMES[card] for card in waste] == batch.position(0)["waste"]
        assert history["played"][waste[1:]].tolist() == [action < 52 for _, action in moves]


def test_fan_tans_history_is_every_card_in_order_with_its_player():
    for moves, history, _ in episodes("fan_tan", num_players=5):
        told = [
            (history["played_by"][card] - 1, card) for card in in_order(history["played_place"])
        ]
        assert told == [move for move in moves if move[1] < 52]


def test_go_fishs_history_is_every_question_and_gives_back_the_hand():
    for moves, history, batch in episodes("go_fish", num_players=3, set_size=4):
        questions = history["questions"][history["questions"][:, 0] > 0].astype(int)
        asked = [
            (asker - 1, 13 * ((of - asker) % 3 - 1) + rank - 1) for asker, of, rank, *_ in questions
        ]
        assert asked == moves
        hand = history["dealt"] + np.bincount(history["drawn"], minlength=14)[1:]
        for asker, of, rank, given, *_ in questions:
            hand[rank - 1] += given * (int(asker == 1) - int(of == 1))
        seen = batch.observation_layout.split(batch.observe(0)[0])
        assert (hand - history["laid_by"][0] == seen["hand"]).all()


def test_fifty_twos_history_is_every_move_of_the_hand():
    options = {"max_hands": 1, "betting": "limit", "declare": "sequential", "max_draw": 0}
    for moves, history, _ in episodes("fifty_two", **options):
        assert [tuple(move) for move in history["moves"] - 1 if move[0] >= 0] == moves


@pytest.mark.parametrize(
    ("game", "options"), [("klondike", {}), ("fifty_two", {}), ("fan_tan", {"false_pass": True})]
)
def test_a_history_without_a_bound_is_refused(game, options):
    batch = make_batch(game, **options)
    batch.reset()
    with pytest.raises(InputError, match="no history as a tensor"):
        batch.history()
