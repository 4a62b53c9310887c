"""Card numbers, card sets and card names.

A card is `13 * suit + rank`, with suits in the order of `SUITS` and the ace as rank 0.
A card set is an int64 with one bit for each card; a rank set is its lowest 13 bits.
"""

import re
from collections.abc import Iterable

from card_envs.compiled import Int64, rule
from card_envs.errors import InputError, InputTypeError

CardSet = Int64

RANKS = "A23456789TJQK"
SUITS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)

ALL_RANKS = (1 << 13) - 1
CLUBS, DIAMONDS, HEARTS, SPADES = (ALL_RANKS << 13 * suit for suit in range(4))
DECK = CLUBS | DIAMONDS | HEARTS | SPADES
RED, BLACK = DIAMONDS | HEARTS, CLUBS | SPADES
ACES = sum(1 << 13 * suit for suit in range(4))
TWOS, SEVENS, KINGS = ACES << 1, ACES << 6, ACES << 12


@rule
def only(card: int) -> CardSet:
    """Make the card set that holds one card. It also makes the seat set of one seat.

    Args:
        card: A card's number, or a seat.

    Returns:
        `1 << card`. Join sets with `|`.
    """
    return 1 << int(card)


@rule
def holds(cards: CardSet, card: int) -> bool:
    """Test whether a card is in a card set.

    Args:
        cards: A card set.
        card: A card's number.

    Returns:
        True if the set holds the card.
    """
    return (cards >> int(card)) & 1 != 0


@rule
def without_first(cards: CardSet) -> CardSet:
    """Remove the lowest-numbered card from a card set. Use it with `first` to loop over a set.

    Args:
        cards: A card set.

    Returns:
        The set without that card.
    """
    return cards & (cards - 1)


@rule
def next_in_suit(cards: CardSet) -> CardSet:
    return (cards & ~KINGS) << 1


@rule
def previous_in_suit(cards: CardSet) -> CardSet:
    return (cards & ~ACES) >> 1


@rule
def ranks_of(cards: CardSet) -> int:
    """Find the ranks that occur in a card set.

    Args:
        cards: A card set.

    Returns:
        A rank set: 13 bits, from the ace (bit 0) to the king (bit 12).
    """
    return (cards | (cards >> 13) | (cards >> 26) | (cards >> 39)) & ALL_RANKS


@rule
def cards_of_ranks(ranks: int) -> CardSet:
    """Find all cards of the given ranks.

    Args:
        ranks: A rank set: 13 bits, from the ace (bit 0) to the king (bit 12).

    Returns:
        The card set that holds all four cards of each of these ranks.
    """
    return ranks * ACES


@rule
def rank_of(card: int) -> int:
    """Give a card's rank. Its suit is `card // 13`.

    Args:
        card: A card's number.

    Returns:
        The rank, from 0 for an ace to 12 for a king.
    """
    return (int(card) & 63) % 13  # The compiler then knows that it is not negative.


@rule
def of_rank(cards: CardSet, rank: int) -> CardSet:
    return cards & (ACES << rank)


@rule
def twins(cards: CardSet) -> CardSet:
    """For each card, the other one of its rank and colour."""
    black = (cards & CLUBS) << 39 | (cards & SPADES) >> 39
    return black | (cards & DIAMONDS) << 13 | (cards & HEARTS) >> 13


@rule
def other_colour(cards: CardSet) -> CardSet:
    """For each card, both of its rank in the other colour."""
    black = (cards | cards >> 39) & ALL_RANKS
    red = (cards >> 13 | cards >> 26) & ALL_RANKS
    return black << 13 | black << 26 | red | red << 39


def members(cards: CardSet) -> list[int]:
    """List the cards of a card set. Compiled code cannot call this function.

    Args:
        cards: A card set.

    Returns:
        The cards' numbers, lowest first.
    """
    return [card for card in range(52) if int(cards) >> card & 1]


def names_of(cards: Iterable[int]) -> list[str]:
    return [NAMES[card] for card in cards]


_SPELLINGS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def parse_rank(text: str) -> int:
    """The rank that someone typed: `T`, `t` and `10` are all the ten."""
    name = text.strip().upper().replace("10", "T")
    if len(name) != 1 or name not in RANKS:
        raise InputError(f"{text[:20]!r} is not a rank; ranks are {' '.join(RANKS)}")
    return RANKS.index(name)


def parse_card(text: str) -> int:
    """The card that someone typed: `10h`, `Th`, `T♥` and `♥10` are all `TH`."""
    if not isinstance(text, str):
        raise InputTypeError(f"a card is a name such as '7H', not {text!r:.40}")
    name = text.strip().upper().translate(_SPELLINGS).replace("10", "T")
    for spelling in (name, name[::-1]):
        if spelling in NAMES:
            return NAMES.index(spelling)
    raise InputError(f"{text[:20]!r} is not a card; write rank then suit, such as AS, TD or 7H")


def parse_pile(pile: object) -> list[int]:
    """A list of card names, or one string of them with spaces or commas between."""
    if not isinstance(pile, str | list | tuple):
        raise InputTypeError(f"a pile is a list of card names, not {type(pile).__name__}")
    if len(pile) > 1000:
        raise InputError("a pile holds at most 52 cards")
    names = re.findall(r"[^\s,]+", pile) if isinstance(pile, str) else pile
    return [parse_card(name) for name in names]
