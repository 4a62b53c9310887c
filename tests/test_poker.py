from itertools import chain, combinations, pairwise

import numpy as np
import pytest

from card_envs.cards import NAMES
from card_envs.poker import HAND_CLASSES, evaluate_hands, hand_class, hand_strength, read_ranks
from tests.models import poker as model

WILDS = ("5", "9", "Q")
# From five of a kind down to high card. The row for twos is OEIS A053085.
COUNTS = {
    (): [0, 40, 624, 3744, 5108, 10200, 54912, 123552, 1098240, 1302540],
    ("2",): [672, 2552, 31552, 12672, 14472, 62232, 355080, 95040, 1225008, 799680],
    WILDS: [36552, 29288, 295720, 21600, 36360, 112248, 821880, 51840, 936432, 257040],
}


@pytest.fixture(scope="module")
def all_hands():
    cards = chain.from_iterable(combinations(range(52), 5))
    return np.frombuffer(bytearray(cards), np.int8).reshape(-1, 5)


def one_of_each_strength(hands, wilds):
    """A hand of each strength, from the weakest up."""
    return hands[np.unique(evaluate_hands(hands, wilds), return_index=True)[1]]


def names(hand):
    return [NAMES[card] for card in hand]


@pytest.mark.slow
@pytest.mark.parametrize("wilds", COUNTS)
def test_all_hands_fall_into_the_known_counts(all_hands, wilds):
    classes = hand_class(evaluate_hands(all_hands, wilds))
    assert np.bincount(classes, minlength=10)[::-1].tolist() == COUNTS[wilds]


@pytest.mark.slow
def test_without_wilds_all_hands_rank_as_in_phevaluator(all_hands):
    evaluate_cards = pytest.importorskip("phevaluator").evaluate_cards
    their_card = np.array([4 * ((card - 1) % 13) + card // 13 for card in range(52)], np.int8)
    theirs = np.fromiter(map(evaluate_cards, *their_card[all_hands].T.tolist()), np.int64)
    ours = evaluate_hands(all_hands)
    assert np.array_equal(7462 - np.searchsorted(np.unique(ours), ours), theirs)


@pytest.mark.slow
@pytest.mark.parametrize("wilds", [WILDS, ("A",), ("2", "K"), ("A", "K", "Q"), ("2", "3", "4")])
def test_wilds_rank_as_their_best_substitution(all_hands, wilds):
    sample = all_hands[np.random.default_rng(0).integers(len(all_hands), size=3000)]
    hands = np.concatenate([one_of_each_strength(all_hands, wilds), sample])
    strengths = evaluate_hands(hands, wilds).tolist()
    values = [model.value(names(hand), wilds) for hand in hands.tolist()]
    pairs = sorted(zip(strengths, values, strict=True))
    for (weaker, low), (stronger, high) in pairwise(pairs):
        assert low < high if weaker < stronger else low == high
    assert [HAND_CLASSES[hand_class(s)] for s in strengths] == [model.CLASSES[v[0]] for v in values]


@pytest.mark.parametrize(
    ("hand", "meant"),
    [
        ("5C 9D AH 2S 3D", "5C 4D AH 2S 3D"),
        ("5C 6H 7S 8D TD", "9C 6H 7S 8D TD"),
        ("QC KH AS 2D 3C", "AC KH AS 2D 3C"),
        ("5C 9D QH 2S 6S", "3S 4S 5S 2S 6S"),
        ("5C 9D QH 2S 7D", "7C 7S 7H 2S 7D"),
        ("5H AH KH 7H 2H", "QH AH KH 7H 2H"),
    ],
)
def test_a_wild_hand_is_just_below_the_natural_hand_that_it_stands_for(hand, meant):
    wild_cards = sum(card[0] in WILDS for card in hand.split())
    assert evaluate_hands(hand, WILDS) == evaluate_hands(meant) - wild_cards


def test_kickers_count_before_the_number_of_wilds():
    hands = ["KH KS 9H 7D 3D", "KH KS KD 7D 2C", "KC KD 5H 7S 2D"]
    better_kicker, natural, wild = evaluate_hands(hands, WILDS)
    assert better_kicker > natural > wild


def test_five_wilds_are_five_aces_that_lose_only_to_five_aces_with_fewer_wilds():
    hands = ["AC 5C 5D 9H QS", "5C 5D 9H QS QD", "KC KD KH KS 5C"]
    one_ace, five_wilds, five_kings = evaluate_hands(hands, WILDS)
    assert one_ace > five_wilds > five_kings


def test_the_rule_gives_the_same_strengths_uncompiled(all_hands):
    hands = one_of_each_strength(all_hands[::50], WILDS)
    plain = [hand_strength(sum(1 << c for c in hand), read_ranks(WILDS)) for hand in hands.tolist()]
    assert plain == evaluate_hands(hands, WILDS).tolist()


def test_hands_are_read_as_numbers_names_or_text_and_keep_their_shape():
    numbers = np.array([[0, 12, 11, 10, 9], [1, 14, 30, 44, 51]])
    expected = evaluate_hands(numbers, WILDS)
    spelled = [names(hand) for hand in numbers]
    texts = ["ac, K♣, qc, Jc, 10c", " ".join(spelled[1])]
    for hands in (numbers.tolist(), numbers.astype(np.uint8), numbers[:, ::-1], spelled, texts):
        assert np.array_equal(evaluate_hands(hands, "q, 9, 5"), expected)
        assert np.array_equal(evaluate_hands(np.array(hands), {5, 9, "Q"}), expected)
    assert evaluate_hands(spelled[0], WILDS).shape == ()
    assert evaluate_hands([spelled] * 3).shape == (3, 2)
    assert evaluate_hands([]).shape == (0,)


@pytest.mark.parametrize(
    ("hands", "wilds", "error", "message"),
    [
        ([[0, 1, 2, 3, 4], [0, 1, 2, 3, 52]], (), ValueError, "hand 1 holds 52"),
        ([0, 1, 2, 3, -60], (), ValueError, "holds -60"),
        ([0, 1, 2, 3, 68], (), ValueError, "holds 68"),
        (np.array([0, 1, 2, 3, 2**63 + 4], np.uint64), (), ValueError, "numbered 0 to 51"),
        ("AS KD 3C AS 2C", (), ValueError, "AS more than once"),
        ("AS KD 3C 2C", (), ValueError, "must hold 5 cards"),
        (["AS KD 3C 2C 4C", "AS KD"], (), ValueError, "must hold 5 cards"),
        ("AS KD 3C 2C 1X", (), ValueError, "'1X' is not a card"),
        ([0.0, 1, 2, 3, 4], (), TypeError, "whole numbers"),
        (None, (), TypeError, "whole numbers"),
        ([0, 1, 2, 3, 4], ("T", "10"), ValueError, "rank T is repeated"),
        ([0, 1, 2, 3, 4], "5,X", ValueError, "'X' is not a rank"),
        ([0, 1, 2, 3, 4], 5.0, TypeError, "wilds must be ranks"),
    ],
)
def test_bad_input_is_refused_with_its_cause(hands, wilds, error, message):
    with pytest.raises(error, match=message):
        evaluate_hands(hands, wilds)
