"""How `no_repeat` tells Klondike's positions apart."""

from card_envs.compiled import rule
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import count, scratch_copy
from card_envs.games.klondike.rules import play
from card_envs.games.klondike.state import Klondike, has_pass_limit, talon
from card_envs.games.shared.base import Moves


@rule
def stage(game: Klondike) -> int:
    kept_home = 0 if game.worry_back else count(game.home)
    cards = (count(game.seen) * 64 + count(talon(game))) * 64 + kept_home
    return (int(game.passes_left) << 18) | cards


@rule
def fingerprint(game: Klondike) -> int:
    return game.layout_hash ^ branch(scramble(game.home), stage(game) * 32 + int(game.waste_size))


@rule
def may_repeat(game: Klondike, moves: Moves) -> Moves:
    """No card goes back to the talon or is turned down again, and a counted pass never returns."""
    reversible = ~talon(game) & ~game.on_face_down
    return (
        (moves[0] & reversible) if game.worry_back else 0,
        moves[1] & reversible,
        moves[2] & reversible,
        0 if has_pass_limit(game) else moves[3],
    )


@rule
def fingerprint_after(game: Klondike, kind: int, card: int) -> int:
    trial = scratch_copy(game)
    play(trial, 52 * kind + card)
    return fingerprint(trial)
