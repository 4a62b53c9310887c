"""What the table games share: seats, chips, and the hands and dealer of a given deal."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from card_envs.cards import CardSet, members, names_of, only, without_first
from card_envs.compiled import Array, Int8, rule
from card_envs.compiled.primitives import first
from card_envs.errors import InputError
from card_envs.games.shared.base import State, read_pile, stack_deck
from card_envs.layout import Layout
from card_envs.options import Whole, option

ANTE = 1
MOST_CHIPS = 10**9


class Table(State):
    dealer: Int8
    observation: Int8


def players_option(default: int, fewest: int, most: int) -> int:
    return option(default, Whole(fewest, most), "the number of players")


@rule
def to_the_left(game: Table, seat: int, places: int) -> int:
    """The seat that lies from 0 to `num_players` places to the left of this one."""
    other = int(seat) + int(places)
    other = other - int(game.num_players) if other >= game.num_players else other
    return other & 15  # The compiler then knows that it is not negative.


@rule
def places_to(game: Table, seat: int, other: int) -> int:
    """How many places to the left of this seat the other one lies."""
    return to_the_left(game, other, int(game.num_players) - int(seat))


@rule
def everyone(game: Table) -> int:
    """All seats as a *seat set*, which has one bit for each."""
    return (1 << int(game.num_players)) - 1


@rule
def next_among(seats: int, seat: int) -> int:
    """The first of these seats to the left of this one, which itself comes last."""
    later = int(seats) & ~(only(int(seat) + 1) - 1)
    return first(later if later else int(seats))


@rule
def seats_with_best(values: Array, seats: int) -> int:
    """Those of these seats whose value is the highest among them."""
    best, found = values[first(seats)], 0
    while seats:
        seat, seats = first(seats), without_first(seats)
        found = 0 if values[seat] > best else found
        best = max(best, values[seat])
        found |= only(seat) if values[seat] == best else 0
    return found


def starts_by_players(layout: Callable[[int], Layout], fewest: int, most: int) -> Array:
    """Where each part of a layout starts, for compiled code: `starts[players].part`."""
    fields = [(name, np.int64) for name in layout(fewest)]
    starts = np.zeros(most + 1, np.dtype((np.record, fields)))
    for players in range(fewest, most + 1):
        starts[players] = tuple(layout(players).starts())
    return starts


def read_dealer(deal: Mapping[str, Any], players: int) -> int:
    if "dealer" not in deal:
        raise InputError("the deal has no 'dealer'")
    dealer: int = Whole(0, players - 1).check("the dealer", deal["dealer"])
    return dealer


def stack_hands(
    deal: Mapping[str, Any], hands: Sequence[Sequence[int]], dealt: int
) -> tuple[list[int], int]:
    """The deck and the dealer that give these hands and the deal's stock.

    The first `dealt` cards go round one at a time from the dealer's left.
    """
    players = len(hands)
    dealer = read_dealer(deal, players)
    piles: list[Any] = [
        (f"the hand of player_{seat}", hand, range((seat - dealer - 1) % players, dealt, players))
        for seat, hand in enumerate(hands)
    ]
    piles.append(("the stock", read_pile(deal, "stock", 52 - dealt), range(dealt, 52)))
    return stack_deck(deal, piles), dealer


def names_by_seat(game: Table, piles: Array) -> list[list[str]]:
    """A field that holds one card set for each seat, as names."""
    return [names_of(members(cards)) for cards in piles[: game.num_players]]


def spell(cards: CardSet) -> str:
    return " ".join(names_of(members(cards)))


def seen_in_hand(game: Table, seat: int, hand: CardSet) -> list[str]:
    """How a seat's account of a game begins."""
    return [f"seat: player_{seat}", f"dealer: player_{game.dealer}", f"hand: {spell(hand)}"]
