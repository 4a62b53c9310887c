"""FreeCell's tactics: safe cards go home, and untangled positions come first."""

from card_agents.games.shared.tactics import needed_by_none
from card_envs.cards import cards_of_ranks, ranks_of
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import cards_under, count, first
from card_envs.engine.actions import list_actions
from card_envs.games.freecell import rules
from card_envs.games.freecell.repeats import fingerprint
from card_envs.games.freecell.rules import COLUMNS, FreeCell, in_cells
from card_envs.games.shared.solitaire import column, covering_next_home

__all__ = ["can_narrow", "estimate", "fingerprint", "list_moves"]


def can_narrow(game: FreeCell) -> bool:
    return False


@routine
def list_moves(game: FreeCell, level: int, for_score: bool, moves: Array) -> int:
    legal = rules.legal_moves(game)
    safe = legal[0] & needed_by_none(game.home)
    if safe:
        moves[0] = first(safe)
        return 1
    return list_actions(legal, moves)


@rule
def covering_lower(game: FreeCell) -> int:
    """The cards that lie somewhere above a card of no higher rank."""
    covering = 0
    for number in range(1, COLUMNS + 1):
        cards = column(game, number)
        while cards:
            ranks = ranks_of(cards)
            depth = int(game.depth[first(cards & cards_of_ranks(ranks & -ranks))])
            covering |= cards & cards_under(game.depth, depth)
            cards &= ~cards_under(game.depth, depth + 1)
    return covering


@rule
def estimate(game: FreeCell, moves_made: int) -> int:
    built, covering = game.on_minor | game.on_major, covering_lower(game)
    return (
        5 * moves_made
        + 9 * (52 - count(game.home))
        + 9 * count(covering & ~built)
        + 5 * count(covering & built)
        + 7 * count(in_cells(game))
        + 3 * count(game.bottoms)
        + count(game.in_columns & ~built & ~game.bottoms)
        + count(covering_next_home(game))
    )
