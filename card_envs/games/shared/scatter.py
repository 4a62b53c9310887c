"""Dealing hidden cards anew when each may lie in only some places.

A *place* is a number below 52, and a set of places is held like a set of cards. Giving every
card a place is a bipartite matching, so augmenting paths find one whenever there is one. Random
swaps then even out the chances. Where the cards really lie is never an input.
"""

from typing import NamedTuple

from card_envs.cards import ACES, CardSet, holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import below, branch, shuffle
from card_envs.compiled.primitives import count, first, nth, scratch

_SWAPS_A_CARD = 4
# A place that no card fills, and the holder of every place that is no seat's.
_NOWHERE = _NOBODY = 63


class Puzzle(NamedTuple):
    cards: CardSet  # The cards that need a place.
    places: Array  # For each of them, the places where it may lie.
    unseen: CardSet  # Those among them that join the hand of the seat whose place they get.
    seat_places: Array  # For each seat, its places.
    hands: Array  # For each seat, what it is known to hold. `scatter` adds the rest.
    most_of_a_rank: int  # In one hand.


class _Board(NamedTuple):
    place_of: Array  # By card.
    card_at: Array  # By place.
    holder: Array  # By place.
    hands: Array  # By holder.


@rule
def _has_room(puzzle: Puzzle, board: _Board, seat: int, card: int) -> bool:
    of_its_rank = count(board.hands[seat] & ACES << card % 13 & ~only(card))
    has_room = of_its_rank < puzzle.most_of_a_rank
    return has_room | (seat == _NOBODY) | (not holds(puzzle.unseen, card))


@rule
def _may_go(puzzle: Puzzle, board: _Board, card: int, place: int) -> bool:
    return holds(puzzle.places[card], place) & _has_room(puzzle, board, board.holder[place], card)


@rule
def _put(puzzle: Puzzle, board: _Board, card: int, place: int) -> None:
    board.hands[board.holder[board.place_of[card]]] &= ~(only(card) & puzzle.unseen)
    board.hands[board.holder[place]] |= only(card) & puzzle.unseen
    board.place_of[card], board.card_at[place] = place, card


@rule
def _fit(puzzle: Puzzle, board: _Board, taken: int, card: int, key: int) -> int:
    """Give one more card a place, pushing others on if need be. Returns the places now taken."""
    pushed_by = scratch()
    movers, reached = only(card), 0
    while movers:
        mover = first(movers)
        movers = without_first(movers)
        places = puzzle.places[mover] & ~reached
        for seat in range(len(puzzle.hands)):
            places &= -1 if _has_room(puzzle, board, seat, mover) else ~puzzle.seat_places[seat]
        vacant = places & ~taken
        if vacant:
            place = nth(vacant, below(key, count(vacant)))
            taken |= only(place)
            while True:
                vacated = int(board.place_of[mover])
                _put(puzzle, board, mover, place)
                if mover == card:
                    return taken
                mover, place = int(pushed_by[mover]), vacated
        reached |= places
        while places:
            pushed_by[board.card_at[first(places)]] = mover
            movers |= only(board.card_at[first(places)])
            places = without_first(places)
    return taken


@routine
def scatter(puzzle: Puzzle, place_of: Array, key: int) -> None:
    """Solve the puzzle at random, and write each card's place into `place_of`."""
    board, loose = _Board(place_of, scratch(), scratch(), scratch()), scratch()
    place_of[:], board.holder[:], board.hands[:] = _NOWHERE, _NOBODY, 0
    for seat in range(len(puzzle.hands)):
        board.hands[seat] = puzzle.hands[seat]
        for place in range(52):
            is_own = holds(puzzle.seat_places[seat], place)
            board.holder[place] = seat if is_own else board.holder[place]

    taken = size = 0
    cards = puzzle.cards
    while cards:
        card = first(cards)
        cards = without_first(cards)
        if count(puzzle.places[card]) == 1:
            _put(puzzle, board, card, first(puzzle.places[card]))
            taken |= puzzle.places[card]
        else:
            loose[size] = card
            size += 1
    shuffle(loose, size, branch(key, 0))
    for index in range(size):
        taken = _fit(puzzle, board, taken, int(loose[index]), branch(key, 1 + index))

    for sweep in range(_SWAPS_A_CARD):
        for index in range(size):
            card = int(loose[index])
            other = int(loose[below(branch(key, 64 * (sweep + 1) + index), size)])
            here, there = int(place_of[card]), int(place_of[other])
            if _may_go(puzzle, board, card, there) & _may_go(puzzle, board, other, here):
                _put(puzzle, board, card, there)
                _put(puzzle, board, other, here)
    for seat in range(len(puzzle.hands)):
        puzzle.hands[seat] = board.hands[seat]
