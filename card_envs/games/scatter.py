"""Dealing hidden cards anew when each may lie in only some places.

A *place* is a number below 52, and a set of places is held like a set of cards. Giving every
card a place is a bipartite matching, so augmenting paths find one whenever there is one. Random
swaps then even out the chances. Where the cards really lie is never an input.
"""

from typing import NamedTuple

from card_envs.cards import ACES, CardSet, holds, nth, only, without_first
from card_envs.chance import below, branch, shuffle
from card_envs.compiled import Array, routine, rule
from card_envs.primitives import count, first, scratch

_SWAPS_A_CARD = 6


class Puzzle(NamedTuple):
    cards: CardSet  # The cards that need a place.
    places: Array  # For each of them, the places where it may lie.
    unseen: CardSet  # Those among them that join the hand of the seat whose place they get.
    seat_places: Array  # For each seat, its places.
    hands: Array  # For each seat, what it is known to hold. `scatter` adds the rest.
    most_of_a_rank: int  # In one hand.


@rule
def _open_to(puzzle: Puzzle, card: int) -> int:
    places: int = puzzle.places[card]
    if holds(puzzle.unseen, card):
        others = ACES << card % 13 & ~only(card)
        for seat in range(len(puzzle.hands)):
            full = count(puzzle.hands[seat] & others) >= puzzle.most_of_a_rank
            places &= ~puzzle.seat_places[seat] if full else -1
    return places


@rule
def _put(puzzle: Puzzle, place_of: Array, card: int, place: int) -> None:
    place_of[card] = place
    joining = only(card) & puzzle.unseen
    for seat in range(len(puzzle.hands)):
        puzzle.hands[seat] &= ~joining
        puzzle.hands[seat] |= joining if holds(puzzle.seat_places[seat], place) else 0


@routine
def _fit(puzzle: Puzzle, place_of: Array, card_at: Array, taken: int, card: int, key: int) -> int:
    """Give one more card a place, pushing others on if need be. Returns the places now taken."""
    pushed_by = scratch()
    movers, reached = only(card), 0
    while movers:
        mover = first(movers)
        movers = without_first(movers)
        places = _open_to(puzzle, mover) & ~reached
        vacant = places & ~taken
        if vacant:
            place = nth(vacant, below(key, count(vacant)))
            taken |= only(place)
            while True:
                vacated = int(place_of[mover])
                _put(puzzle, place_of, mover, place)
                card_at[place] = mover
                if mover == card:
                    return taken
                mover, place = int(pushed_by[mover]), vacated
        reached |= places
        while places:
            pushed_by[card_at[first(places)]] = mover
            movers |= only(card_at[first(places)])
            places = without_first(places)
    return taken


@routine
def scatter(puzzle: Puzzle, place_of: Array, key: int) -> None:
    """Solve the puzzle at random, and write each card's place into `place_of`."""
    card_at, loose = scratch(), scratch()
    taken = size = 0
    cards = puzzle.cards
    while cards:
        card = first(cards)
        cards = without_first(cards)
        if count(puzzle.places[card]) == 1:
            _put(puzzle, place_of, card, first(puzzle.places[card]))
            card_at[place_of[card]] = card
            taken |= puzzle.places[card]
        else:
            loose[size] = card
            size += 1
    shuffle(loose, size, branch(key, 0))
    for index in range(size):
        taken = _fit(puzzle, place_of, card_at, taken, int(loose[index]), branch(key, 1 + index))
    for sweep in range(_SWAPS_A_CARD):
        for index in range(size):
            card = int(loose[index])
            other = int(loose[below(branch(key, 64 * (sweep + 1) + index), size)])
            here, there = int(place_of[card]), int(place_of[other])
            if holds(_open_to(puzzle, card), there) and holds(_open_to(puzzle, other), here):
                _put(puzzle, place_of, card, there)
                _put(puzzle, place_of, other, here)
