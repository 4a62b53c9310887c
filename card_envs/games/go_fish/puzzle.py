"""What a seat knows of where the cards lay in the deck, and a board on which to try them out.

A *place* is a position in the deck, and a set of places is held like a set of cards. Cards that the
seat's knowledge treats alike are a *group*, which goes by its first card. A question for a rank is
a *claim*: some card of a group lay in one of the places that the asker had got by then.
"""

from typing import NamedTuple

from card_envs.cards import CardSet, holds, of_rank, only, rank_of
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import count
from card_envs.games.go_fish.state import MOST_PLAYERS

POOL = MOST_PLAYERS  # The holder of the places that no seat has got.
_NOWHERE = 62


class Puzzle(NamedTuple):
    places: Array  # For each card, where it may have lain.
    group: Array  # For each card.
    claims: Array  # For each group, the places of all seats' claims.
    thirds: Array  # For each rank, the dealt places of the seats that were dealt a pair of it.
    unseen: CardSet  # The cards that are still where their place put them.
    got: Array  # For each holder, its places. The pool's are left out, since it has no limits.
    shown: Array  # For each holder, the cards that everyone has seen go into its hand.
    most_of_a_rank: int  # In one hand.


class Board(NamedTuple):
    place_of: Array  # By card.
    card_at: Array  # By place.
    holder: Array  # By place.
    filled: Array  # By group, the places of its cards.


@rule
def clear(puzzle: Puzzle, board: Board) -> None:
    for index in range(64):
        board.place_of[index], board.holder[index], board.filled[index] = _NOWHERE, POOL, 0
    for seat in range(MOST_PLAYERS):
        for place in range(52):
            if holds(puzzle.got[seat], place):
                board.holder[place] = seat


@rule
def has_room(puzzle: Puzzle, board: Board, holder: int, card: int) -> bool:
    """Whether the card would make no set with the rest of this hand."""
    others = board.filled[puzzle.group[card]] & ~only(board.place_of[card])
    held = count(others & puzzle.got[holder]) + count(of_rank(puzzle.shown[holder], rank_of(card)))
    return (held < puzzle.most_of_a_rank) | (not holds(puzzle.unseen, card))
