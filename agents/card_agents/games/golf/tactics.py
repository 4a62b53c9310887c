"""Golf's tactics: suits don't matter, and each card needs one of its own to follow."""

from card_agents.search.exact.moves import promising
from card_envs.cards import ACES, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import cards_at, count, first
from card_envs.games.golf.rules import DRAW, Golf, playable_on, stock
from card_envs.games.shared.macro_moves import macro_move
from card_envs.games.shared.solitaire import column, tops

__all__ = ["can_narrow", "fingerprint", "identify", "list_moves"]


def can_narrow(game: Golf) -> bool:
    return False


@rule
def fingerprint(game: Golf) -> int:
    return game.layout_hash ^ branch(stock(game), int(game.waste_top))


@rule
def identify(game: Golf) -> tuple[int, int]:
    rank, stock_size = int(game.waste_top) % 13, count(stock(game))
    if game.must_play:
        return game.layout_hash ^ branch(stock_size, rank), 0
    return game.layout_hash ^ branch(0, rank), stock_size  # Spare cards can be drawn away.


@rule
def lacks_leaders(game: Golf) -> bool:
    """Whether the cards left are too few for each card of the columns to follow one of them."""
    leaders = game.in_columns | stock(game) | only(game.waste_top)
    for parity in range(2):
        # Up every other rank, each uses the leaders below it first, then those above.
        spare = count(leaders & ACES) if parity else 0
        if game.wrap and not parity:
            spare = count(leaders & ACES << 12)
        for rank in range(parity, 13, 2):
            beyond = count(leaders & ACES << (rank + 1) % 13)
            if (rank == 12 and not game.wrap) or (rank == 11 and game.kings_block):
                beyond = 0
            spare = beyond - max(count(game.in_columns & ACES << rank) - spare, 0)
            if spare < 0:
                return True
    return False


@routine
def list_moves(game: Golf, level: int, for_score: bool, moves: Array) -> int:
    """Each top card, after the fewest draws that let it be played. Tall columns come first.

    A draw alone is no move: it could lead to its own position with less slack, and end there.
    """
    if not for_score and lacks_leaders(game):
        return 0
    size, waiting, leader = 0, tops(game), int(game.waste_top)
    for draws in range(count(stock(game)) + 1):
        if draws:
            leader = first(stock(game) & cards_at(game.depth, draws - 1))
        cards = waiting & playable_on(game, leader)
        waiting &= ~cards
        while cards:
            height = count(column(game, game.pile[first(cards)]))
            moves[size] = promising(
                macro_move(DRAW, draws, first(cards)), 8 * (height + 16 - draws)
            )
            size, cards = size + 1, without_first(cards)
        if not waiting or (size and game.must_play):
            break
    return size
