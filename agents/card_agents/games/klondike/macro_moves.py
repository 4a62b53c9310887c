"""Klondike's macro moves, for the heuristic, the search, the solver and the networks alike.

A macro move is a card's move, made now or after the draws that bring the card to the top of the
waste; or it is a draw that shows new cards. It is written as its last action.
"""

from card_envs.cards import CardSet, holds
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, scratch
from card_envs.engine.sim import sim_for
from card_envs.games.klondike.rules import DRAW
from card_envs.games.klondike.state import (
    Klondike,
    is_last_pass,
    reached_by_drawing,
    talon,
    waste_top,
)
from card_envs.games.shared.alternating import ONTO_MAJOR, ONTO_MINOR

sim = sim_for("klondike")
MOST_ACTIONS_IN_ONE = 25  # A draw for each card of the talon, and the move.


@rule
def draws_to(game: Klondike, card: int) -> int:
    """How many draws bring a card within their reach to the top of the waste."""
    place, size, now = int(game.depth[card]) + 1, count(talon(game)), int(game.waste_size)
    if game.draw == 1:
        return place - now if place >= now else size - now + place
    if place >= now and ((place - now) % 3 == 0 or place == size):
        return (place - now + 2) // 3
    return (size - now + 2) // 3 + place // 3


@rule
def within_reach(game: Klondike) -> CardSet:
    cards = waste_top(game) | reached_by_drawing(game, int(game.waste_size))
    return cards if is_last_pass(game) else cards | reached_by_drawing(game, 0)


@rule
def building(card: int, onto_minor: bool) -> int:
    return 52 * (ONTO_MINOR if onto_minor else ONTO_MAJOR) + card


@rule
def next_action(move: int, buried: CardSet) -> int:
    """A macro move's first action, where these cards of the talon are not the waste's top."""
    return DRAW if holds(buried, move % 52) else move


@routine
def make_and_write(game: Klondike, move: int, actions: Array) -> int:
    """Make a macro move, write its actions, and return how many there are.

    It ends early if a draw sends a card home, since that may put its own card out of reach.
    """
    home, size = game.home, 0
    while True:
        actions[size] = action = next_action(move, talon(game) & ~waste_top(game))
        sim.play(game, action)
        size += 1
        if action == move or game.home != home:
            return size


@rule
def make(game: Klondike, move: int) -> None:
    make_and_write(game, move, scratch())
