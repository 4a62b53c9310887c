"""A Metropolis chain of swaps, which evens out the chances of a puzzle's solutions.

To draw one directly would mean counting them, which is to compute a permanent. The game's page
says how close the chain comes.
"""

from card_envs.cards import holds, only, rank_of
from card_envs.compiled import routine, rule
from card_envs.compiled.chance import below, branch
from card_envs.compiled.primitives import count, scratch
from card_envs.games.go_fish.puzzle import Board, Puzzle, has_room

_SWEEPS = 8


@rule
def _accepts(puzzle: Puzzle, board: Board, card: int, there: int, key: int) -> bool:
    """Whether this card takes the place `there`, from one of another group."""
    here, group = board.place_of[card] & 63, puzzle.group[card] & 63
    claim = puzzle.claims[group] & puzzle.got[board.holder[here] & 7]
    filled = board.filled[group] ^ only(here) ^ only(there)
    keeps_claim = (claim == 0) | (claim & filled != 0)
    # Of three of a kind at the deal, one order in three leaves just this card in the hand.
    in_order = (not holds(puzzle.thirds[rank_of(card)], there)) | (below(key, 3) == 0)
    return bool(keeps_claim & in_order & has_room(puzzle, board, board.holder[there] & 7, card))


@rule
def _try_swap(puzzle: Puzzle, board: Board, card: int, there: int, key: int) -> None:
    here, other = board.place_of[card] & 63, board.card_at[there] & 63
    group, other_group = puzzle.group[card] & 63, puzzle.group[other] & 63
    accepted = (
        holds(puzzle.places[other], here)
        & _accepts(puzzle, board, card, there, branch(key, 0))
        & _accepts(puzzle, board, other, here, branch(key, 1))
    )
    # No branch, since the processor could not predict it: a refusal swaps nothing.
    swaps = -int(accepted | (group == other_group))
    board.filled[group] ^= swaps & (only(here) ^ only(there))
    board.filled[other_group] ^= swaps & (only(here) ^ only(there))
    board.place_of[card] ^= swaps & (here ^ there)
    board.place_of[other] ^= swaps & (here ^ there)
    board.card_at[here] ^= swaps & (card ^ other)
    board.card_at[there] ^= swaps & (card ^ other)


@rule
def _nth(places: int, index: int) -> int:
    """By bisection. The primitive `nth` would take half of all the time on some AMD processors."""
    start = 0
    for width in (32, 16, 8, 4, 2, 1):
        start += width * (count(places & (only(start + width) - 1)) <= index)
    return start


@routine
def mix(puzzle: Puzzle, board: Board, key: int) -> None:
    """In each sweep, each card that may move is offered one of its places."""
    loose, size, free = scratch(), 0, 0
    for card in range(52):
        if count(puzzle.places[card]) > 1:
            loose[size] = card
            size, free = size + 1, free | only(board.place_of[card])
    for sweep in range(_SWEEPS):
        for index in range(size):
            card, chance = int(loose[index]) & 63, branch(key, 64 * sweep + index)
            places = puzzle.places[card] & free
            _try_swap(puzzle, board, card, _nth(places, below(chance, count(places))), chance)
