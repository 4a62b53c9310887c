import numpy as np
import pytest

import card_envs
from tests.cases import play, start
from tests.models.solitaire import DECK


def deal_of(*named, dealer=None):
    """Hands with these cards, filled up from the ends of the suits. By default seat 0 starts."""
    players, hands = len(named), [cards.split() for cards in named]
    dealer = players - 1 if dealer is None else dealer
    rest = [card for card in DECK if card not in " ".join(named)]
    for seat, hand in enumerate(hands):
        size = len(range((seat - dealer - 1) % players, 52, players))
        hand += [rest.pop() for _ in range(size - len(hand))]
    return {"hands": hands, "dealer": dealer}


def table(*named, dealer=None, **options):
    return start("fan_tan", deal_of(*named, dealer=dealer), num_players=len(named), **options)


def view(env, seat):
    return env.observation_layout.split(env.observe(f"player_{seat}")["observation"])


def by_card(row):
    return {card: int(value) for card, value in zip(DECK, row, strict=True) if value}


SEVENS = "7C 7D 7H 7S"
SUITS = [" ".join(DECK[start : start + 13]) for start in range(0, 52, 13)]
# With a suit each, all play outwards from their sevens, and the first to play goes out.
RACE = " ".join(rank + suit for rank in "789TJQK65432" for suit in "CDHS") + " AC"


def test_a_seven_starts_a_row_which_then_grows_at_both_ends():
    env = table(SEVENS, "6C 8C 5C 9C 6D", "")
    assert set(env.legal_moves()) == set(SEVENS.split())
    play(env, "7C")
    assert set(env.legal_moves()) == {"6C", "8C"}


def test_a_row_does_not_go_round_the_corner_or_into_the_next_suit():
    env = table("7C TC KC", "8C JC AC AD 2C", "9C QC 7D 7H 7S 6C")
    play(env, "7C 8C 9C TC JC QC KC")
    assert list(env.legal_moves()) == ["pass"]


def test_short_hands_ante_once_more_and_the_antes_are_booked_on_the_first_step():
    env = table("", "", "", SEVENS, "", dealer=2)
    assert env.agent_selection == "player_3"
    assert [len(hand) for hand in env.position()["hands"]] == [10, 10, 10, 11, 11]
    play(env, "7C")
    assert list(env.rewards.values()) == [-2, -2, -2, -1, -1]


def test_a_pass_costs_a_chip_and_shows_what_the_player_lacks():
    env = table("7C 7D 7H 6C 8C", "", "7S 6S 8S", "")
    play(env, "7C pass")
    assert env.rewards["player_1"] == -1
    play(env, "7S")
    seen = view(env, 3)
    assert [set(by_card(row)) for row in seen["passed_on"]] == [
        set(),
        {"6C", "8C", "7D", "7H"},
        set(),
    ]
    assert (seen["pot"], seen["hand_sizes"].tolist()) == (5, [13, 12, 13, 12])


@pytest.mark.parametrize(
    ("penalty", "last_rewards"), [(0, [4, 0, 0, 0]), (2.5, [11.5] + [-2.5] * 3)]
)
def test_the_first_player_out_takes_the_pot_and_the_penalties(penalty, last_rewards):
    env = table(*SUITS, card_penalty=penalty)
    play(env, RACE)
    assert list(env.rewards.values()) == last_rewards
    assert [info["won"] for info in env.infos.values()] == [True, False, False, False]


def test_each_false_pass_is_fined_once_when_a_card_gives_it_away():
    env = table(SEVENS + " 8C", "", "", false_pass=True)
    fines = []
    for move in ["pass", "pass", "7C", "pass", "7D", "8C", "7H"]:
        pot = env.position()["pot"]
        play(env, move)
        fines.append(env.position()["pot"] - pot)
        play(env, "pass pass")
    assert fines == [1, 1, 6, 1, 3, 0, 0]
    assert "player_0 is found out and pays 6" in env.information_state(2)


def test_a_card_that_was_not_yet_playable_does_not_give_a_false_pass_away():
    env = table("7C 8D", "7D", "", false_pass=True)
    play(env, "pass 7D pass")
    assert view(env, 1)["passes"][2].tolist() == [[1, 0], [0, 0], [1, 0], [1, 0]]
    play(env, "8D")
    assert env.rewards["player_0"] == 0
    play(env, "pass pass 7C")
    assert env.rewards["player_0"] == -3


def test_after_max_turns_the_pot_is_shared_and_nobody_has_won():
    env = table(*SUITS, false_pass=True, max_turns=2, card_penalty=1)
    play(env, "7C")
    assert view(env, 0)["turns_left"] == 1
    play(env, "pass")
    assert list(env.rewards.values()) == [1.25, 0.25, 1.25, 1.25]
    assert all(env.terminations.values())
    assert not any(info["won"] for info in env.infos.values())


def test_going_out_on_the_last_turn_is_a_win():
    env = table(*SUITS, false_pass=True, max_turns=len(RACE.split()))
    play(env, RACE)
    assert list(env.rewards.values()) == [4, 0, 0, 0]


def test_the_observation_tells_what_waits_behind_each_playable_card():
    others = [card for card in DECK if card[1] == "C" and card[0] not in "3678J"]
    env = table("7C 3C 6C JC 8C " + " ".join(DECK[13:21]), " ".join(others), "", "")
    seen = view(env, 0)
    assert by_card(seen["opens"]) == {}
    assert by_card(seen["own_beyond"]) == {"7C": 4, "7D": 7}
    assert by_card(seen["others_beyond"]) == {"7C": 8, "7D": 5}
    assert by_card(seen["others_between"]) == {"7C": 4}
    play(env, "7C")
    seen = view(env, 0)
    assert by_card(seen["opens"]) == {"6C": 1, "8C": 1}
    assert by_card(seen["others_between"]) == {"6C": 2, "8C": 2}
    assert set(by_card(seen["playable"])) == {"6C", "8C", "7D", "7H", "7S"}


def test_the_state_shows_every_hand():
    env = table(*SUITS)
    state = env.state_layout.split(env.state())
    assert [" ".join(by_card(row)) for row in (state["hand"], *state["other_hands"])] == SUITS


@pytest.mark.parametrize("players", range(3, 9))
@pytest.mark.parametrize("false_pass", [False, True])
def test_the_pot_holds_what_the_players_have_paid_and_is_paid_out(players, false_pass):
    options = {"num_players": players, "false_pass": false_pass, "max_turns": 150}
    batch = card_envs.make_batch("fan_tan", 4, seed=0, autoreset=False, card_penalty=0.1, **options)
    batch.reset()
    chips = np.zeros(4)
    while not batch.finished.all():
        chips += batch.step(batch.sample_actions()).rewards.sum(axis=1)
        assert chips[0] == pytest.approx(0 if batch.finished[0] else -batch.position(0)["pot"])
    assert chips == pytest.approx(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_players": 2}, "from 3 to 8"),
        ({"num_players": 9}, "from 3 to 8"),
        ({"false_pass": 1}, "True or False"),
        ({"max_turns": 0}, "from 1 to"),
        *(({"card_penalty": bad}, "a number from 0") for bad in (-1, np.nan, np.inf, "1", True)),
    ],
)
def test_a_bad_option_is_refused_with_the_valid_ones(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        card_envs.make_batch("fan_tan", **options)


def test_a_deal_must_name_the_dealer_whose_left_has_the_longer_hands():
    deal = deal_of("", "", "")
    with pytest.raises(ValueError, match="hand of player_0 must hold 17 cards, not 18"):
        start("fan_tan", deal | {"dealer": 0}, num_players=3)
    with pytest.raises(ValueError, match="no 'dealer'"):
        start("fan_tan", {"hands": deal["hands"]}, num_players=3)
