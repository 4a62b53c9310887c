"""A first solution of a puzzle.

Giving every card a place is a bipartite matching, so augmenting paths find one whenever there is
one. Each claim is met by one card that is set aside for it. Where the cards really lie is never an
input.
"""

from card_envs.cards import only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import below, branch, shuffle_deck
from card_envs.compiled.primitives import count, first, nth, scratch
from card_envs.games.go_fish.puzzle import POOL, Board, Puzzle, clear, has_room


@rule
def _put(puzzle: Puzzle, board: Board, card: int, place: int) -> None:
    board.filled[puzzle.group[card]] &= ~only(board.place_of[card])
    board.filled[puzzle.group[card]] |= only(place)
    board.place_of[card], board.card_at[place] = place, card


@routine
def _fit(puzzle: Puzzle, board: Board, allowed: Array, taken: int, card: int, key: int) -> int:
    """Give one more card a place, pushing others on if need be. Returns the places now taken."""
    pushed_by = scratch()
    movers, reached = only(card), 0
    while movers:
        mover = first(movers)
        movers = without_first(movers)
        places = allowed[mover] & ~reached
        for seat in range(POOL):
            places &= -1 if has_room(puzzle, board, seat, mover) else ~puzzle.got[seat]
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


@rule
def match(puzzle: Puzzle, board: Board, key: int) -> None:
    """Fill the board at random, though not yet with even chances."""
    order, allowed, unmet, later = scratch(), scratch(), scratch(), scratch()
    clear(puzzle, board)
    shuffle_deck(order, branch(key, 52))
    taken = waiting = 0
    for card in range(52):
        allowed[card], unmet[card] = puzzle.places[card], puzzle.claims[card]
        if count(allowed[card]) == 1:
            _put(puzzle, board, card, first(allowed[card]))
            taken |= allowed[card]

    # Claims go first, before another card of the rank can take the room in that hand.
    for card in order[:52]:
        group = puzzle.group[card]
        if count(allowed[card]) == 1:
            continue
        if unmet[group]:
            allowed[card] = unmet[group] & puzzle.got[board.holder[first(unmet[group])]]
            unmet[group] &= ~allowed[card]
            taken = _fit(puzzle, board, allowed, taken, int(card), branch(key, card))
        else:
            later[waiting] = card
            waiting += 1
    for card in later[:waiting]:
        taken = _fit(puzzle, board, allowed, taken, int(card), branch(key, card))
