import numpy as np
import pytest
from scipy import stats

from card_envs.cards import NAMES, parse_card, parse_pile
from card_envs.compiled.chance import branch, shuffle, shuffle_deck


@pytest.mark.parametrize("text", ["10h", "Th", "T♥", "♥10", " th ", "10♥\ufe0f", "♡T"])
def test_every_spelling_of_a_card_reads_alike(text):
    assert NAMES[parse_card(text)] == "TH"


@pytest.mark.parametrize("text", ["", "1H", "T", "THH", "11S", "HH"])
def test_what_is_no_card_is_named(text):
    with pytest.raises(ValueError, match="is not a card"):
        parse_card(text)


def test_a_pile_is_a_list_or_a_string():
    assert parse_pile("AC, 2c  ♣3") == parse_pile(["AC", "2C", "3C"]) == [0, 1, 2]


def test_keys_branch_as_splitmix64_counts():
    assert branch(0, 0) % 2**64 == 0xE220A8397B1DCDAF


@pytest.mark.slow
def test_a_shuffle_puts_any_card_in_any_place():
    counts, deck = np.zeros((52, 52)), np.zeros(52, np.int64)
    for key in range(1500):
        shuffle_deck(deck, branch(7, key))
        counts[np.arange(52), deck] += 1
    assert stats.chisquare(counts.ravel(), ddof=102).pvalue > 0.001


def test_a_shuffled_deck_is_the_cards_in_order_after_a_shuffle():
    for key in range(5):
        deck, cards = np.empty(52, np.int64), np.arange(52)
        shuffle_deck(deck, key)
        shuffle(cards, 52, key)
        assert deck.tolist() == cards.tolist()
