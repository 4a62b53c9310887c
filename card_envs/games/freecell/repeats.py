"""How `no_repeat` tells FreeCell's positions apart."""

from card_envs.cards import holds, only
from card_envs.compiled import rule
from card_envs.compiled.chance import scramble
from card_envs.compiled.primitives import count
from card_envs.games.freecell.rules import TO_CELL, TO_EMPTY, FreeCell
from card_envs.games.shared.alternating import TARGET
from card_envs.games.shared.base import Moves
from card_envs.games.shared.solitaire import beneath, link


@rule
def stage(game: FreeCell) -> int:
    return count(game.home)


@rule
def fingerprint(game: FreeCell) -> int:
    return game.layout_hash ^ scramble(game.home)


@rule
def may_repeat(game: FreeCell, moves: Moves) -> Moves:
    """No card comes back from home."""
    return 0, moves[1], moves[2], moves[3], moves[4]


@rule
def fingerprint_after(game: FreeCell, kind: int, card: int) -> int:
    """Worked out, which is quicker than playing. After an automatic move any position is new."""
    layout = game.layout_hash
    if holds(game.in_columns, card):
        layout ^= link(card, beneath(game, card))
    if kind != TO_CELL:
        layout ^= link(card, 0 if kind == TO_EMPTY else only(TARGET[kind, card]))
    return layout ^ scramble(game.home)
