"""What the whole table can tell about each hand, kept up as Go Fish is played.

A card in a hand is *identified* once everyone knows its rank. Of the others, a younger one may be
of every rank that an older one may, since it has missed some denials. So one number for each
rank says it all: the youngest so many may be of that rank.
"""

from typing import Annotated

import numpy as np

from card_envs.compiled import Array, Int8, rule
from card_envs.games.table import Table

MOST_PLAYERS = 6


class Clues(Table):
    known: Annotated[Array, (np.int8, (MOST_PLAYERS, 13))]  # Identified cards of each rank.
    possible: Annotated[Array, (np.int8, (MOST_PLAYERS, 13))]  # Others that may be of that rank.
    unidentified: Annotated[Array, (np.int8, MOST_PLAYERS)]
    set_size: Int8


@rule
def note_dealt(game: Clues, seat: int, cards: int) -> None:
    game.unidentified[seat] = cards
    for rank in range(13):
        game.known[seat, rank] = 0
        game.possible[seat, rank] = cards


@rule
def note_shown(game: Clues, seat: int, rank: int, cards: int) -> None:
    """Everyone has seen the seat get so many cards of this rank."""
    game.known[seat, rank] += cards
    if game.known[seat, rank] == game.set_size - 1:  # One more would have been a set.
        game.possible[seat, rank] = 0


@rule
def note_held(game: Clues, seat: int, rank: int, cards: int) -> None:
    """The seat holds at least so many cards of this rank."""
    possible = game.possible[seat]
    while game.known[seat, rank] < cards:
        # Taking it for the oldest card that it may be rules out nothing that could be true.
        age = possible[rank]
        for other in range(13):
            possible[other] -= possible[other] >= age
        game.unidentified[seat] -= 1
        note_shown(game, seat, rank, 1)


@rule
def note_gone(game: Clues, seat: int, rank: int, cards: int) -> None:
    """The seat has parted with all that it held of this rank: so many cards, perhaps none."""
    note_held(game, seat, rank, cards)
    game.known[seat, rank] = game.possible[seat, rank] = 0


@rule
def note_drawn(game: Clues, seat: int, wanted: int) -> None:
    """The seat has drawn a card that made no set and was not of the rank wanted."""
    known, possible = game.known[seat], game.possible[seat]
    game.unidentified[seat] += 1
    most = game.set_size - 1
    # If an older card may be of the rank wanted, one number cannot say that this one is not.
    excluded = possible[wanted] == 0
    for rank in range(13):
        possible[rank] += known[rank] < most
    possible[wanted] = 0 if excluded else possible[wanted]
