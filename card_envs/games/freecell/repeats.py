"""How `no_repeat` tells FreeCell's positions apart."""

import numpy as np

from card_envs.cards import only
from card_envs.compiled import rule
from card_envs.compiled.chance import scramble
from card_envs.compiled.primitives import count
from card_envs.games.freecell.rules import TO_CELL, TO_EMPTY, FreeCell
from card_envs.games.shared.alternating import ONTO_MAJOR, ONTO_MINOR, TARGET
from card_envs.games.shared.base import MOST_KINDS, Moves
from card_envs.games.shared.solitaire import beneath, link

# What a card's new place adds to the fingerprint, by kind of move and card. A cell adds nothing.
_ARRIVING = np.zeros((MOST_KINDS, 52), np.int64)
_ARRIVING[TO_EMPTY] = [link(card, 0) for card in range(52)]
for _kind in (ONTO_MINOR, ONTO_MAJOR):
    _ARRIVING[_kind] = [link(card, only(TARGET[_kind, card])) for card in range(52)]


@rule
def stage(game: FreeCell) -> int:
    return count(game.home)


@rule
def fingerprint(game: FreeCell) -> int:
    return game.layout_hash ^ scramble(game.home)


@rule
def may_repeat(game: FreeCell, moves: Moves) -> Moves:
    """No card comes back from home. Another move can repeat only if its card was there before."""
    return (
        0,
        moves[ONTO_MINOR] & game.left_minor,
        moves[ONTO_MAJOR] & game.left_major,
        moves[TO_CELL] & game.left_cell,
        moves[TO_EMPTY] & game.left_bottom,
    )


@rule
def fingerprint_after(game: FreeCell, kind: int, card: int) -> int:
    """Worked out, which is quicker than playing. After an automatic move any position is new."""
    card &= 63  # The compiler then knows that it is not negative.
    # A mask, to spare a branch: a card in a cell lies on nothing.
    leaving = link(card, beneath(game, card)) & -(game.in_columns >> card & 1)
    return fingerprint(game) ^ leaving ^ int(_ARRIVING[kind, card])
