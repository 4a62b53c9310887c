import numpy as np
import pytest

import card_envs
from card_envs.games import GAMES
from card_envs.games.fifty_two.actions import FOLD, STAY
from tests.games.test_fifty_two import ACES_UP, KINGS_UP, SEVEN_HIGH, chips_after, table


def seen(env, seat=0):
    parts = env.observation_layout.split(env.observe(f"player_{seat}")["observation"])
    return {name: part.tolist() for name, part in parts.items()}


def test_the_next_game_has_new_antes_the_next_dealer_and_all_its_hands():
    env = table(ACES_UP, KINGS_UP, SEVEN_HIGH, session_games=2, max_hands=5)
    assert chips_after(env, "fold fold stay") == [-2, -2, 1]
    assert not any(env.terminations.values())
    expected = {"game_number": 2, "games_left": 1, "hand_number": 1, "hands_left": 5, "dealer": 0}
    assert env.position().items() >= expected.items()
    assert "game 2 of 2" in env.information_state(0)
    assert "game 2 of 2" in env.picture("ansi", 0)


def test_a_session_is_won_by_the_most_chips_over_all_its_games():
    env = table(ACES_UP, KINGS_UP, session_games=3)
    chips = chips_after(env, "stay fold fold stay fold stay")
    assert chips == [1, -1]
    assert [info["won"] for info in env.infos.values()] == [True, False]
    assert env.batch.records["games_played"] == 3


def test_the_record_runs_on_and_a_lone_stay_is_no_showdown():
    env = table(ACES_UP, KINGS_UP, session_games=3)
    chips_after(env, "stay fold stay stay pat pat")
    record = seen(env)
    assert (record["hands_played"], record["stay_rate"]) == ([2], [100, 50])
    assert record["pat_rate"] == [100, 100]
    assert record["mean_shown"] == record["shown_grade"]


def test_the_first_game_of_a_session_is_the_single_game():
    single, session = (
        card_envs.make_batch(name, 50, seed=1, autoreset=False, wilds="random")
        for name in ("FiftyTwoBluff-v0", "FiftyTwoSession-v0")
    )
    one, other = single.reset(), session.reset()
    while (live := ~single.finished).any():
        assert (one.observation == other.observation)[live].all()
        actions = np.where(live, single.sample_actions(), session.sample_actions())
        one, other = single.step(actions), session.step(actions)
    assert (single.records["games_played"] == 1).all()


def test_random_wilds_are_drawn_anew_and_a_resampled_world_does_not_know_the_next():
    options = {"num_players": 2, "wilds": "random", "session_games": 2}
    batch = card_envs.make_batch("fifty_two", 40, seed=0, **options)
    batch.reset()
    batch.restore(batch.snapshot()[0])
    batch.resample_hidden(0, 1)
    assert len(set(batch.records["wild_ranks"])) == 1
    for action in (STAY, FOLD):
        batch.step(np.full(40, action))
    assert len(set(batch.records["wild_ranks"])) > 30


def test_the_hands_shown_keep_their_class_under_the_next_games_wilds():
    env = table(ACES_UP, KINGS_UP, wilds="dealer", max_hands=1, max_draw=0, session_games=2)
    for move in ("wild 2", "wild 3", "wild 4", "stay", "stay"):
        env.step(env.legal_moves()[move])
    assert env.position()["wilds"] == []
    assert env.picture("ansi", 0).count("showed full house") == 2


def test_a_record_from_before_sessions_is_one_game_with_the_same_news():
    batch = card_envs.make_batch("FiftyTwoRaw-v0", 20, seed=0, autoreset=False, num_players=3)
    batch.reset()
    for _ in range(12):
        batch.step(batch.sample_actions())
    records, later = batch.records, {"session_games", "games_played", "earlier_hands", "showdowns"}
    stored = np.zeros(20, [(n, records.dtype[n]) for n in records.dtype.names if n not in later])
    for name in stored.dtype.names:
        stored[name] = records[name]
    stored["news"] -= stored["news"] // 13  # A seat had 12 kinds of event.
    read = GAMES["fifty_two"].read_back(stored)
    assert 0 < batch.finished.sum() < 20
    assert (read[~batch.finished] == records[~batch.finished]).all()
    assert (read["games_played"] == batch.finished).all()


def test_a_session_has_no_history_and_longer_limits():
    game = GAMES["fifty_two"]
    one, three = (game.options(max_hands=1, session_games=games) for games in (1, 3))
    assert game.history_layout(three) is None
    assert [3 * limit for limit in game.parts.limits(one)] == list(game.parts.limits(three))


@pytest.mark.parametrize(("games", "cause"), [(0, "from 1"), (10**6, "times max_hands")])
def test_impossible_sessions_are_refused(games, cause):
    with pytest.raises(ValueError, match=cause):
        card_envs.make_batch("fifty_two", session_games=games)
