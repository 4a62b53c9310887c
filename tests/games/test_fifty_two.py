import random

import numpy as np
import pytest

import card_envs
from card_envs.games.fifty_two.actions import DISCARDS, PAT, STAY
from tests.cases import cases, make, start
from tests.models.fifty_two import DECK, random_deal

ACES_UP, KINGS_UP, SEVEN_HIGH = "AC AD 8H 8S 2C", "KC KD 7H 7S 2D", "7C 6D 4H 3S 2H"


def deal_of(*hands):
    """The last seat deals, so seat 0 is first to act."""
    hands = [hand.split() for hand in hands]
    stock = [card for card in DECK if not any(card in hand for hand in hands)]
    return {"hands": hands, "stock": stock, "dealer": len(hands) - 1}


def table(*hands, **options):
    return start("fifty_two", deal_of(*hands), num_players=len(hands), **options)


def chips_after(env, moves):
    chips = np.zeros(len(env.possible_agents))
    for move in moves.split():
        env.step(env.legal_moves()[move])
        chips += list(env.rewards.values())
    return chips.tolist()


def everything_for(env, seat):
    player = f"player_{seat}"
    arrays = *env.observe(player).values(), *map(np.asarray, env.infos[player].values())
    seen = env.information_state(seat), env.picture("ansi", seat), env.rewards[player]
    return [array.tolist() for array in arrays], seen


def test_a_split_pot_makes_and_loses_no_chip():
    hands = "AC KD 8H 4S 2C", "AD KH 8S 4C 2D", SEVEN_HIGH, "JC JD TH TS 3C"
    env = table(*hands, max_draw=0, max_hands=1)
    assert chips_after(env, "stay stay stay fold") == [2, 2, -4, 0]
    assert [info["won"] for info in env.infos.values()] == [True, True, False, False]


def test_a_lone_stayer_takes_the_pot_unseen_and_ends_the_game():
    env = table(ACES_UP, KINGS_UP, SEVEN_HIGH)
    assert chips_after(env, "fold fold stay") == [-1, -1, 2]
    assert all(env.terminations.values())
    assert env.position()["shown"] == [[], [], []]


def test_when_nobody_stays_all_ante_again_and_the_deal_moves_left():
    env = table(ACES_UP, KINGS_UP, SEVEN_HIGH)
    assert chips_after(env, "fold fold fold") == [-2, -2, -2]
    assert (env.position()["pot"], env.position()["dealer"]) == (6, 0)


@pytest.mark.parametrize(("cap", "price"), [(None, 3), (8, 3), (1.5, 1.5)])
def test_each_loser_matches_the_pot_up_to_the_cap_and_nobody_antes(cap, price):
    env = table(ACES_UP, KINGS_UP, SEVEN_HIGH, match_cap=cap)
    assert chips_after(env, "stay stay stay pat pat pat") == [2, -1 - price, -1 - price]
    assert env.position()["pot"] == 2 * price


def test_bets_join_the_pot_that_losers_match_and_raises_are_limited():
    env = table(ACES_UP, KINGS_UP, betting="limit", max_raises=1, max_draw=0)
    chips_after(env, "bet raise")
    assert set(env.legal_moves()) == {"call", "fold"}
    chips_after(env, "call stay stay")
    assert env.position()["chips"] == [5, -15]


def test_the_dealer_names_three_different_wilds_before_any_hand_is_seen():
    env = table(ACES_UP, KINGS_UP, wilds="dealer")
    for rank in "2KA":
        assert env.agent_selection == "player_1"
        assert not env.observation_layout.split(env.last()[0]["observation"])["hand"].any()
        env.step(env.legal_moves()[f"wild {rank}"])
        assert f"wild {rank}" not in env.legal_moves()
    assert env.position()["wilds"] == ["A", "2", "K"]


def test_nine_players_who_all_draw_three_exhaust_the_deck_and_pass_the_largest_pot():
    batch = card_envs.make_batch("fifty_two", 20, seed=0, num_players=9, autoreset=False)
    step, chips = batch.reset(), np.zeros((20, 9))
    while not batch.finished.all():
        step = batch.step(np.where(step.action_mask[:, STAY], STAY, PAT + len(DISCARDS) - 1))
        chips += step.rewards
        for game in range(0, 20, 5):
            position = batch.position(game)
            held = [card for hand in position["hands"] for card in hand]
            assert len(set(held)) == len(held) == 45
            assert abs(chips[game].sum() + position["pot"]) <= 1e-9 * np.abs(chips[game]).max()
    assert chips.dtype == np.float64
    assert np.abs(chips).max() > 2**22
    assert step.terminated.all()
    assert max(batch.position(game)["hand_number"] for game in range(20)) < 12


def test_a_secret_coin_shows_to_no_other_seat():
    hands = ACES_UP, KINGS_UP, SEVEN_HIGH
    for declare, is_secret in (("simultaneous", True), ("sequential", False)):
        one, other = table(*hands, declare=declare), table(*hands, declare=declare)
        chips_after(one, "stay fold")
        chips_after(other, "fold fold")
        for seat in (1, 2):
            assert (everything_for(one, seat) == everything_for(other, seat)) == is_secret


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(["fifty_two"]))
def test_other_seats_cards_show_nowhere_before_the_showdown(game, options):
    rng, one, other = random.Random(0), make(game, **options), make(game, **options)
    settled, compared = one.batch.options.as_dict(), 0
    for seat in [*range(settled["num_players"])] * 2:
        deal = random_deal(settled, rng)
        rest = [hand for number, hand in enumerate(deal["hands"]) if number != seat]
        unseen = [card for hand in rest for card in hand]
        rng.shuffle(unseen)
        hands = [unseen[start : start + 5] for start in range(0, len(unseen), 5)]
        hands.insert(seat, deal["hands"][seat])
        one.reset(seed=0, options={"deal": deal})
        other.reset(seed=0, options={"deal": deal | {"hands": hands}})
        # Once the stock is used up, what the seat draws depends on the others' discards.
        while one.legal_moves() and not any(one.position()["shown"]):
            assert everything_for(one, seat) == everything_for(other, seat)
            if len(one.position()["stock"]) < 3 or one.position()["hand_number"] > 1:
                break
            action, compared = rng.choice(sorted(one.legal_moves().values())), compared + 1
            one.step(action)
            other.step(action)
    assert compared > 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"wilds": ("5", "5")}, "repeated"),
        ({"wilds": ("2", "3", "4", "5")}, "4 ranks"),
        ({"num_players": 10}, "2 to 9"),
        ({"match_cap": 0}, "above 0"),
        ({"match_cap": float("nan")}, "match_cap"),
    ],
)
def test_impossible_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        make("fifty_two", **options)
