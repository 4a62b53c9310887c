import json

import numpy as np
import pytest

import card_envs
from tests.cases import make, start
from tests.models.solitaire import DECK, RANKS


def deal_of(*hands, draws="", dealer=0):
    """These hands, and a pool that starts with `draws`."""
    named = " ".join([*hands, draws]).split()
    stock = draws.split() + [card for card in DECK if card not in named]
    return {"hands": [hand.split() for hand in hands], "stock": stock, "dealer": dealer}


def table(*hands, draws="", dealer=0, **options):
    sizes = {"num_players": len(hands), "hand_size": len(hands[0].split())}
    return start("go_fish", deal_of(*hands, draws=draws, dealer=dealer), **sizes, **options)


def ask(env, *questions):
    for question in questions:
        env.step(env.legal_moves()[f"ask {question}"])


def view(env, seat):
    return env.observation_layout.split(env.observe(f"player_{seat}")["observation"])


def by_rank(row):
    return {rank: int(value) for rank, value in zip(RANKS, row, strict=True) if value}


THREE = "AC 2C 3C", "AD 4C 5C", "2D 4D 6C"


@pytest.mark.slow
def test_openspiels_games_replay_turn_for_turn(shared_data):
    games = [json.loads(line) for line in shared_data("go_fish_books.jsonl").open("rb")]
    assert len(games) == 107
    for game in games:
        deal = {key: game[key] for key in ("hands", "stock", "dealer")}
        env = start("go_fish", deal, num_players=len(game["hands"]), set_size=4)
        turns = zip(game["moves"], game["players"], game["legal_counts"], strict=True)
        for move, player, legal in turns:
            moves = env.legal_moves()
            assert (env.agent_selection, len(moves)) == (f"player_{player}", legal)
            env.step(moves[move])
        assert all(env.terminations.values())
        assert [len(cards) // 4 for cards in env.position()["sets"]] == game["books"]


def test_the_dealer_starts_and_actions_count_seats_from_the_asker():
    env = table(*THREE, dealer=2)
    assert env.agent_selection == "player_2"
    expected = {"ask 0 2": 1, "ask 0 4": 3, "ask 0 6": 5, "ask 1 2": 14, "ask 1 4": 16}
    assert env.legal_moves() == expected | {"ask 1 6": 18}


def test_a_card_handed_over_makes_a_pair_and_the_turn_goes_on():
    env = table(*THREE)
    ask(env, "1 A")
    assert env.position()["sets"] == [["AC", "AD"], [], []]
    assert env.agent_selection == "player_0"


def test_drawing_the_rank_asked_for_keeps_the_turn():
    env = table(*THREE, draws="3H")
    ask(env, "1 3")
    assert env.position()["sets"][0] == ["3C", "3H"]
    assert env.agent_selection == "player_0"


def test_drawing_another_pair_lays_it_down_and_ends_the_turn():
    env = table(*THREE, draws="2H")
    ask(env, "1 3")
    assert env.position()["sets"][0] == ["2C", "2H"]
    assert env.agent_selection == "player_1"


def test_of_three_of_a_kind_the_first_two_dealt_go_down():
    position = table("7S 7D 7C 2C 3C", "KC KD KH KS 4C").position()
    assert position["hands"] == [["2C", "3C", "7C"], ["4C"]]
    assert position["sets"] == [["7D", "7S"], ["KC", "KD", "KH", "KS"]]


def test_the_game_ends_when_the_player_asked_has_no_card_left():
    env = table("AC 2C 3C", "AD 4C 4D", "5C 6C 7C")
    ask(env, "1 A")
    assert all(env.terminations.values())
    assert list(env.rewards.values()) == pytest.approx([1 / 6, 1 / 6, -1 / 3])
    assert [info["won"] for info in env.infos.values()] == [True, True, False]


def test_the_last_card_of_the_pool_still_makes_its_pair():
    hands = [" ".join(DECK[start : start + 8]) for start in range(0, 48, 8)]
    env = table(*hands, draws="TS JS QS KS")
    ask(env, "1 4", "2 K", "3 8", "5 K")
    assert not env.position()["stock"]
    assert env.position()["sets"][3] == ["KD", "KS"]
    assert all(env.terminations.values())


def test_pairs_of_the_deal_are_paid_with_the_first_step():
    env = table("AC 2C 3C", "4C 4D 5C", draws="9H", reward="pairs")
    ask(env, "1 A")
    assert list(env.rewards.values()) == [-0.5, 0.5]


def test_for_books_all_cards_of_the_rank_change_hands_in_the_open():
    env = table("AC 2C 3C", "AD AH 5C", "6C 7C 8C", set_size=4)
    ask(env, "1 A")
    assert env.position()["hands"][0] == ["AC", "2C", "3C", "AD", "AH"]
    assert env.position()["shown"] == ["AD", "AH"]
    assert env.information_state(2)[-2:] == ["player_0: ask 1 A", "player_1 gives AD AH"]
    assert by_rank(view(env, 2)["known"][0]) == {"A": 3}


def test_a_deal_that_is_over_at_once_is_refused_or_dealt_again():
    with pytest.raises(card_envs.DealOverError):
        table("AC AD", "2C 3C")
    step = card_envs.make_batch("go_fish", 500, seed=0, num_players=6, hand_size=2).reset()
    assert step.action_mask.any(axis=1).all()
    assert set(step.player) == set(range(6))


def test_the_observation_holds_what_questions_answers_and_draws_gave_away():
    env = table(*THREE, draws="9H TH")
    ask(env, "1 3")
    seen = view(env, 2)
    assert by_rank(seen["hand"]) == {"2": 1, "4": 1, "6": 1}
    assert [by_rank(row) for row in seen["known"]] == [{"3": 1}, {}]
    assert seen["unplaced"].tolist() == [4, 3, 3, 3, 4, 3] + [4] * 7
    assert seen["possible"].tolist() == [[3, 3, 0] + [3] * 10] * 2
    assert seen["unidentified"].tolist() == [3, 3, 3]
    assert seen["hand_sizes"].tolist() == [3, 4, 3]
    assert seen["to_act"].tolist() == [0, 0, 1]
    assert seen["pool_size"] == 42
    ask(env, "2 5")  # Of player_1's cards, only the one now drawn may be a three.
    seen = view(env, 1)
    assert by_rank(seen["own_known"]) == {"5": 1}
    assert seen["own_possible"].tolist() == [3, 3, 1, 3, 0] + [3] * 8
    assert seen["possible"][0].tolist() == [3, 3, 3, 3, 0] + [3] * 8


def test_a_drawn_card_is_seen_by_others_only_if_it_is_the_rank_asked_for():
    env = table(*THREE, draws="3H 2H")
    ask(env, "1 3", "2 A")
    hit = ["player_0: ask 1 3", "player_0 draws 3H", "player_0 lays 3C 3H"]
    for seat, hand, drawn in ((0, "AC 2C 3C", "2H"), (1, "4C 5C AD", "??")):
        assert env.information_state(seat) == [
            *(f"seat: player_{seat}", "dealer: player_0", f"hand: {hand}", *hit),
            *("player_0: ask 2 A", f"player_0 draws {drawn}", "player_0 lays 2C 2H"),
        ]


def test_the_state_shows_every_hand_and_what_the_pool_brings():
    env = table(*THREE, draws="9H TH 9S")
    state = env.state_layout.split(env.state())
    assert [by_rank(row) for row in (state["hand"], *state["other_hands"])] == [
        {card[0]: 1 for card in hand.split()} for hand in THREE
    ]
    assert state["next_draw"][[8, 9, 6]].tolist() == [1, 2, 4]
    assert env.state_space.contains(env.state())


def test_a_first_position_is_a_deal():
    env, again = make("go_fish"), make("go_fish")
    env.reset(seed=1)
    assert any(env.position()["sets"])
    again.reset(options={"deal": env.position()})
    assert again.position() == env.position()


@pytest.mark.parametrize("reward", ["win", "pairs"])
@pytest.mark.parametrize("players", [2, 5, 6])
def test_the_rewards_of_every_step_sum_to_zero(reward, players):
    batch = card_envs.make_batch("go_fish", 64, seed=0, reward=reward, num_players=players)
    batch.reset()
    rewards = np.array([batch.step(batch.sample_actions()).rewards.copy() for _ in range(100)])
    assert rewards.any()
    assert np.abs(rewards.sum(axis=2)).max() < 1e-12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_players": 1}, "from 2 to 6"),
        ({"num_players": 7}, "from 2 to 6"),
        ({"set_size": 3}, "2 or 4"),
        ({"set_size": "4"}, "2 or 4"),
        ({"hand_size": 9}, "from 1 to 8"),
        ({"reward": "books"}, "'win' or 'pairs'"),
    ],
)
def test_a_bad_option_is_refused_with_the_valid_ones(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        card_envs.make_batch("go_fish", **options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dealer": 3}, "the dealer must be a whole number from 0 to 2"),
        ({"dealer": None}, "the dealer must be"),
        ({"hands": THREE[:2]}, "must have 3 hands, not 2"),
        ({"hands": ["AC 2C", "3C AD 4C 5C", THREE[2]]}, "hand of player_0 must hold 3 cards"),
        ({"hands": ["AC 2C AD", *THREE[1:]]}, "AD appears 2 times; it lacks 3C"),
        ({"hands": ["AC", *THREE[1:]], "sets": ["2C 3C", "", ""]}, "player_0 are not sets of 2"),
    ],
)
def test_a_bad_deal_is_refused_with_its_fault(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        start("go_fish", deal_of(*THREE) | change, num_players=3, hand_size=3)
