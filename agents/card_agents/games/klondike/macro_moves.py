"""Klondike's macro moves, for the heuristic, the search, the solver and the networks alike.

A macro move is a card's move, made now or after the draws that bring the card to the top of the
waste; or it is a draw that shows new cards. It is written as its last action.
"""

from card_agents.games.shared.tactics import needed_by_none
from card_envs.cards import ACES, KINGS, TWOS, CardSet, holds, only, twins, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, first
from card_envs.games.klondike.rules import DRAW, goes_home_unasked, may_come_back, places_to_build
from card_envs.games.klondike.state import (
    Klondike,
    face_up,
    has_empty_column,
    has_pass_limit,
    is_last_pass,
    reached_by_drawing,
    talon,
    waste_top,
)
from card_envs.games.klondike.view import hidden
from card_envs.games.shared.alternating import MINOR, ONTO_MAJOR, ONTO_MINOR, fit_on, supports
from card_envs.games.shared.macro_moves import macro_move
from card_envs.games.shared.solitaire import AUTO_NONE, above, next_home, tops

NEVER = 99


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
def draws_to_automatic(game: Klondike, reached: CardSet) -> int:
    """After how many draws a card goes home unasked."""
    cards = reached & goes_home_unasked(game)
    draws = NEVER
    while cards:
        draws = min(draws, draws_to(game, first(cards)))
        cards = without_first(cards)
    return draws


@rule
def within_reach(game: Klondike) -> CardSet:
    cards = waste_top(game) | reached_by_drawing(game, int(game.waste_size))
    return cards if is_last_pass(game) else cards | reached_by_drawing(game, 0)


@rule
def building(card: int, onto_minor: bool) -> int:
    return 52 * (ONTO_MINOR if onto_minor else ONTO_MAJOR) + card


@rule
def _cards_worth_moving(game: Klondike, reached: CardSet) -> tuple[CardSet, CardSet]:
    """Those that may go home, and those that gain something by going to a column."""
    uncovered, shown = tops(game), face_up(game)
    safe = uncovered & next_home(game) & needed_by_none(game.home)
    if safe:
        return only(first(safe)), 0
    # A covered card can go home if the run on it moves over to its twin.
    rising = next_home(game) & (reached | shown & (uncovered | twins(uncovered)))
    gaining = reached | game.on_face_down | (game.bottoms & shown & ~KINGS)
    places = supports(gaining & ~fit_on(uncovered) & ~ACES & ~TWOS)
    return rising, gaining | (may_come_back(game) & places)


@routine
def worth_rating(game: Klondike, moves: Array) -> int:
    """The macro moves that the value network chooses among. Only a move from home can be undone."""
    has_unseen_stock = talon(game) & hidden(game) != 0
    if has_unseen_stock and not has_pass_limit(game) and game.auto_foundation == AUTO_NONE:
        moves[0] = DRAW  # To look through the stock first costs nothing.
        return 1
    reached = waste_top(game) if has_unseen_stock else within_reach(game)
    rising, laid = _cards_worth_moving(game, reached)
    is_forced = rising & tops(game) & needed_by_none(game.home) != 0
    fit_minor, fit_major = places_to_build(tops(game), game.bottoms, has_empty_column(game))
    laid &= (fit_minor | fit_major) & ~ACES

    size, last_draw = 0, draws_to_automatic(game, reached)
    while rising | laid:
        goes_home, card = rising != 0, first(rising or laid)
        if goes_home:
            rising = without_first(rising)
        else:
            laid = without_first(laid)
        moves[size] = move_of(game, card, goes_home, fit_minor, reached)
        size += not holds(reached, card) or draws_to(game, card) < last_draw
    if not is_forced and (has_unseen_stock or last_draw != NEVER):
        moves[size] = macro_move(DRAW, 0 if has_unseen_stock else last_draw - 1, DRAW)
        size += 1
    return size


@rule
def move_of(
    game: Klondike, card: int, goes_home: bool, fit_minor: CardSet, reached: CardSet
) -> int:
    """The macro move that takes a card home, or to a column. It makes no odds to which of two."""
    action = card if goes_home else building(card, holds(fit_minor, card))
    if goes_home and holds(face_up(game) & ~tops(game), card):
        onto_twin = building(first(above(game, card)), not holds(MINOR, card))
        return macro_move(onto_twin, 1, action)
    return macro_move(DRAW, draws_to(game, card) if holds(reached, card) else 0, action)
