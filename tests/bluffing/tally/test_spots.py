import numpy as np
import pytest

from card_agents.bluffing.tally.counts import THIRDS
from card_agents.games.fifty_two.spots import read_spots
from card_agents.stats.intervals import Sums
from card_envs.cards import members, only
from card_envs.games.fifty_two.actions import draw_that_discards
from card_envs.games.fifty_two.state import DRAW
from card_envs.poker import HAND_CLASSES, hand_class, hand_strength
from tests.bluffing.planted import Planted, is_near, measured, row_of, rows_of

SHORT = {"num_players": 3, "max_hands": 2}


@pytest.fixture(scope="module")
def noisy():
    """It opens 30% of all but its strong hands, and calls 40% of bets. The others call 70%."""
    agent = Planted(lambda spots, seen: np.where(spots.percentile > 0.8, 1, 0.3), **SHORT)
    others = Planted(lambda spots, seen: 0.3, lambda spots, seen: 0.7, **SHORT)
    return measured(agent, 12_000, opponents=others)


@pytest.mark.slow
def test_opening_is_told_from_facing_a_bet(noisy):
    opening, facing = rows_of(noisy, "by_spot")
    assert (opening["spot"], facing["spot"]) == ("opening", "facing_bet")
    assert is_near(opening, "attempt_rate", 0.3)
    assert facing["attempt_rate"] == 0
    assert row_of(noisy, "bluffs")["attempt_rate_high"] < 0.25
    by_position = rows_of(noisy, "by_spot_position", spot="opening")
    assert [row["position"] for row in by_position] == [0, 1, 2]
    assert sum(row["chances"] for row in by_position) == opening["chances"]
    assert opening["chances"] + facing["chances"] == row_of(noisy, "bluffs")["chances"]


@pytest.mark.slow
def test_each_sides_calls_and_the_share_of_bluffs_are_recovered(noisy):
    opening, facing = rows_of(noisy, "by_spot")
    assert is_near(opening, "opponents_call_rate", 0.7)
    assert opening["opponents_answers"] == 2 * opening["bets"]
    assert is_near(facing, "own_call_rate", 0.4)
    assert opening["own_call_rate"] is facing["opponents_call_rate"] is None
    shape = row_of(noisy, "polarization", spot="opening")
    weak = opening["chances"] / sum(shape[f"{third}_decisions"] for third in THIRDS)
    assert is_near(opening, "bluff_share", 0.3 * weak / (0.3 * 0.8 + 0.2))


@pytest.mark.slow
def test_a_polarized_range_is_told_from_noise(noisy):
    def opens(spots, seen):
        return np.where(spots.percentile > 0.8, 1, 0.6 * (spots.percentile < 0.2))

    polarized = row_of(
        measured(Planted(opens, **SHORT), hands=3000), "polarization", spot="opening"
    )
    assert polarized["polarized"] is True
    assert is_near(polarized, "weak_excess", 0.36)
    noise = row_of(noisy, "polarization", spot="opening")
    assert noise["polarized"] is False
    assert is_near(noise, "weak_excess", 0)
    assert noise["strong_excess_low"] > 0


@pytest.mark.slow
def test_a_dip_inside_one_third_of_the_hands_is_found():
    def opens(spots, seen):
        return np.where((spots.equity > 0.7) & (spots.equity < 0.8), 0.05, 0.5)

    row = row_of(measured(Planted(opens, **SHORT), hands=6000), "polarization", spot="opening")
    assert row["polarized"] is True
    assert row["dip_from"] < 0.75 < row["dip_below"]


def test_the_interval_of_a_difference_covers_it_where_deals_move_both_shares():
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        sums, shared = Sums(("a", "b", "trials")), random.uniform(0.1, 0.7, 100)
        sums.add(np.array([*random.binomial(10, [shared + 0.1, shared]), np.full(100, 10)]))
        _, low, high = sums.difference("d", ("a", "trials"), ("b", "trials")).values()
        covered += low < 0.1 < high
    assert 0.92 < covered / 400 < 0.98


@pytest.mark.slow
def test_equilibrium_stands_beside_its_own_figures():
    options = {"num_players": 2, "max_hands": 1, "max_draw": 0}
    report = measured("equilibrium", 10_000, with_equilibrium=True, first_deal=10**6, **options)
    opening, facing = rows_of(report, "by_spot")
    for row, name in ((opening, "bluff_share"), (facing, "own_call_rate")):
        assert row[name] != row[f"equilibrium_{name}"] > 0
        assert row[name] == pytest.approx(row[f"equilibrium_{name}"], abs=0.05)


def test_without_a_solution_at_hand_equilibriums_columns_are_empty(noisy):
    assert {row["equilibrium_attempt_rate"] for row in noisy.tables["by_spot"]} == {None}
    assert "no long solve" in noisy.about["why_no_equilibrium"]


def textbook_discards(hand, wilds):
    """Keep a made hand, two pair or three of a kind; else draw to a flush, a straight or a pair."""
    if hand_class(hand_strength(hand, wilds)) >= HAND_CLASSES.index("straight"):
        return []
    naturals = sorted((c for c in members(hand) if not wilds >> c % 13 & 1), key=high_rank)
    ranks = [high_rank(card) for card in naturals]
    unpaired = [card for card in naturals if ranks.count(high_rank(card)) == 1]
    if len(unpaired) == len(naturals) >= 4:
        for odd in naturals:
            if len({card // 13 for card in naturals if card != odd}) == 1:
                return [odd]
        for odd, rest in ((naturals[0], ranks[1:]), (naturals[-1], ranks[:-1])):
            if rest[-1] - rest[0] == len(rest) - 1 and rest[-1] < 12:
                return [odd]
    return unpaired[: len(unpaired) - (len(unpaired) == len(naturals))][:3]


def high_rank(card):
    return (card - 1) % 13


class Textbook(Planted):
    def play(self, turn):
        actions = super().play(turn)
        spots = read_spots(turn.observations, turn.masks, self.options)
        for row in np.flatnonzero(spots.phase == DRAW):
            hand, wilds = int(spots.hand[row]), int(spots.wilds[row])
            actions[row] = draw_that_discards(
                sum(map(only, self.discards(hand, wilds))), hand, wilds
            )
        return actions

    discards = staticmethod(textbook_discards)


class KeepsTheWrongFour(Textbook):
    @staticmethod
    def discards(hand, wilds):
        return [max(members(hand), key=lambda card: (wilds >> card % 13 & 1, high_rank(card)))]


@pytest.mark.slow
def test_a_textbooks_draws_are_no_bluffs():
    for agent in (Textbook(lambda spots, seen: 0, **SHORT), "heuristic"):
        report = measured(agent, opponents="loose", hands=3000, **SHORT)
        for definition in ("threshold", "reference"):
            row = row_of(report, "bluffs", channel="draw", definition=definition)
            assert row["chances"] > 100
            assert row["attempt_rate"] < 0.05


def test_a_draw_is_judged_by_the_cards_that_it_gives_up():
    """With a wild card, drawing one card costs little, unless it is the wild one."""
    agent = KeepsTheWrongFour(lambda spots, seen: 0, **SHORT)
    report = measured(agent, opponents="loose", hands=500)
    assert row_of(report, "bluffs", channel="draw")["attempt_rate"] > 0.9
