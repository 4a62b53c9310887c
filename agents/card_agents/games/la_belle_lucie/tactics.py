"""La Belle Lucie's tactics: cards go home at once, and free moves are made without thought."""

from card_agents.search.exact.moves import NARROW
from card_envs.cards import KINGS, holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import first
from card_envs.engine.actions import list_actions
from card_envs.games.la_belle_lucie import rules
from card_envs.games.la_belle_lucie.rules import ONTO_FAN, LaBelleLucie, merci_is_open
from card_envs.games.shared.solitaire import beneath, tops

__all__ = ["can_narrow", "fingerprint", "identify", "list_moves"]


def can_narrow(game: LaBelleLucie) -> bool:
    return bool(game.cycle < game.cycles)


@rule
def fingerprint(game: LaBelleLucie) -> int:
    return game.layout_hash ^ branch(game.home, -1 - int(game.merci_spent))


@rule
def identify(game: LaBelleLucie) -> tuple[int, int]:
    return fingerprint(game), 0


@rule
def stays_put(game: LaBelleLucie, card: int) -> bool:
    """Whether moving this card among the fans is impossible, or would uncover nothing."""
    return holds(KINGS | game.bottoms, card) or beneath(game, card) == only(card + 1)


@routine
def list_moves(game: LaBelleLucie, level: int, for_score: bool, moves: Array) -> int:
    legal = rules.legal_moves(game)
    going_home = legal[0] & tops(game)
    if going_home:
        moves[0] = first(going_home)
        return 1
    # A free move never brings fewer cards home. But fewer may make for a luckier redeal.
    if (level == NARROW or game.cycle == game.cycles) and not merci_is_open(game):
        cards = legal[1]
        while cards:
            if stays_put(game, first(cards) + 1):
                moves[0] = ONTO_FAN + first(cards)
                return 1
            cards = without_first(cards)
    return list_actions(legal, moves)
