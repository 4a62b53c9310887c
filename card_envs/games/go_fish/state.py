"""The record of a game of Go Fish, and how a question is written as an action."""

from typing import Annotated

import numpy as np

from card_envs.cards import CardSet, cards_of_ranks, only
from card_envs.compiled import Array, Int8, record, rule
from card_envs.compiled.rank_rows import ROW
from card_envs.games.shared.base import Moves
from card_envs.games.shared.table import Table, to_the_left

FEWEST_PLAYERS, MOST_PLAYERS = 2, 6
# A question draws one of at most 50 cards, or brings cards of a rank together, three times a rank.
MOST_QUESTIONS = 50 + 3 * 13
# Since a seat's last question there have been at most 6 + 3 * 13. A card table is quick to write.
MOST_RECENT = 52


class GoFish(Table):
    # The options.
    set_size: Int8
    hand_size: Int8
    reward: Int8

    hands: Annotated[Array, (np.int64, MOST_PLAYERS)]
    sets: Annotated[Array, (np.int64, MOST_PLAYERS)]  # The cards that each seat has laid down.
    laid: CardSet  # All of those.
    deck: Annotated[Array, (np.int8, 52)]
    drawn: Int8  # The pool is the deck from here on.
    won_by: Int8  # Seat bits, and none until the game is over.

    # What the whole table can tell: see `clues`.
    known: Annotated[Array, (np.int8, (MOST_PLAYERS, ROW))]  # Identified cards of each rank.
    possible: Annotated[Array, (np.int8, (MOST_PLAYERS, ROW))]  # Others that may be of that rank.
    unidentified: Annotated[Array, (np.int8, MOST_PLAYERS)]
    shown: CardSet  # The cards that everyone saw go into a hand, where they made no set.
    # With the deck these are the whole game so far, which `resample_hidden` goes through again.
    questions: Annotated[Array, (np.int8, MOST_QUESTIONS)]
    asked: Int8
    # Each question's action + 1, and its `answer`, with room to read the recent ones at once.
    heard: Annotated[Array, (np.int8, MOST_QUESTIONS + MOST_RECENT)]
    answers: Annotated[Array, (np.int8, MOST_QUESTIONS + MOST_RECENT)]
    refused: Annotated[Array, (np.int16, MOST_PLAYERS)]  # At its latest question: a rank's bit.
    last_asked: Annotated[Array, (np.int8, MOST_PLAYERS)]  # Each seat's latest question, from 1.
    laid_by: Annotated[Array, (np.int8, (MOST_PLAYERS, ROW))]  # `sets` by rank, ready to show.


STATE = record(GoFish)


@rule
def seat_asked(game: GoFish, action: int) -> int:
    return to_the_left(game, game.player, (action & 127) // 13 + 1)


@rule
def rank_asked(action: int) -> int:
    return (action & 127) % 13


@rule
def answer(cards_given: int, drew_it: bool, rank_laid: int) -> int:
    """What came of a question, in a byte. `rank_laid` counts from 1, and is 0 for no set."""
    return cards_given | (int(drew_it) << 2) | (rank_laid << 3)


@rule
def read_answer(code: int) -> tuple[int, int, int]:
    return code & 3, (code >> 2) & 1, (code >> 3) & 15


@rule
def questions(ranks: int, other_players: int) -> Moves:
    """Asking any of so many players for any of these ranks. A word has room for four players."""
    to_first_four = cards_of_ranks(ranks) & (only(13 * min(other_players, 4)) - 1)
    return to_first_four, ranks if other_players == 5 else 0
