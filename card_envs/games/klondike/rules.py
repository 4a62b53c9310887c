"""The rules of Klondike. `state` has its piles."""

from dataclasses import dataclass

from card_envs.cards import DECK, KINGS, CardSet, holds, only
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import first
from card_envs.games.klondike.notes import (
    note_card_moved,
    note_deal,
    note_new_pass,
    note_seen,
    note_turned_up,
)
from card_envs.games.klondike.state import (
    COLUMNS,
    STATE,
    Klondike,
    face_up,
    has_empty_column,
    has_pass_limit,
    stock_size,
    take_from_waste,
    talon,
    waste,
    waste_top,
)
from card_envs.games.shared import solitaire
from card_envs.games.shared.alternating import (
    MAJOR,
    MINOR,
    TARGET,
    TO_FOUNDATION,
    automatic,
    fit_on,
)
from card_envs.games.shared.base import Moves, kind_and_card, observation_option
from card_envs.games.shared.solitaire import (
    AUTO_SAFE,
    DealPattern,
    first_empty_column,
    foundation_tops,
    lay,
    lay_out,
    lift,
    next_home,
    tops,
)
from card_envs.layout import CARDS, ONE, Layout, Part
from card_envs.options import Flag, Whole, option

__all__ = ["STATE", "Options", "action_layout", "deal", "legal_moves", "play", "score", "winners"]


@dataclass(frozen=True, kw_only=True)
class Options(solitaire.SolitaireOptions):
    draw: int = option(3, Whole(1, 3, step=2), "how many cards one draw turns over")
    passes: int | None = option(
        3,
        Whole(1, 10**6, or_none=True),
        "how many times the player may go through the stock; None is no limit",
    )
    worry_back: bool = option(False, Flag(), "a foundation's top card may return to a column")
    auto_foundation: str = solitaire.auto_foundation_option("aces")
    thoughtful: bool = solitaire.thoughtful_option()
    no_repeat: bool = solitaire.no_repeat_option()
    observation: str = observation_option()


ACTIONS = Layout(
    Part("to_foundation", CARDS, "the card goes to its foundation"),
    Part(
        "onto_minor",
        CARDS,
        "the card goes onto the club or diamond that it fits on; a king goes to an empty column",
    ),
    Part("onto_major", CARDS, "the card goes onto the heart or spade that it fits on"),
    Part("draw", ONE, "draw, first turning the waste over if the stock is empty"),
)
DRAW = ACTIONS.starts().draw

# The cards are dealt in rows from the left, and each row starts one column further on.
_ROWS = [number for row in range(COLUMNS) for number in range(row, COLUMNS)]
PATTERN = DealPattern(
    [[at for at, to in enumerate(_ROWS) if to == n] for n in range(COLUMNS)], range(28, 52)
)
_SPOTS = PATTERN.spots()

score, winners = solitaire.score, solitaire.winners


def action_layout(options: Options) -> Layout:
    return ACTIONS


@routine
def deal(game: Klondike, deck: Array, dealer: int) -> None:
    lay_out(game, deck, _SPOTS)
    game.face_down = game.in_columns & ~tops(game)
    note_deal(game)
    game.passes_left = max(game.passes - 1, 0)
    send_home_automatically(game)
    note_new_pass(game)


@rule
def card_moves(game: Klondike) -> tuple[CardSet, CardSet, CardSet]:
    """The cards that may go home, onto a club or diamond, and onto a heart or spade."""
    uncovered = tops(game) | waste_top(game)
    movable = face_up(game) | uncovered | may_come_back(game)
    onto_minor, onto_major = places_to_build(tops(game), game.bottoms, has_empty_column(game))
    return uncovered & next_home(game), movable & onto_minor, movable & onto_major


@rule
def places_to_build(
    column_tops: CardSet, bottoms: CardSet, has_room: bool
) -> tuple[CardSet, CardSet]:
    """The cards that a column would take, by kind of move. An empty one takes a king."""
    kings = (KINGS & ~bottoms) if has_room else 0
    return fit_on(column_tops & MINOR) | kings, fit_on(column_tops & MAJOR)


@rule
def may_come_back(game: Klondike) -> CardSet:
    """With `worry_back`: the foundations' top cards, but for any that would go straight home."""
    if not game.worry_back or game.home == DECK:
        return 0
    return foundation_tops(game) & ~automatic(game.home, game.auto_foundation)


@rule
def pass_has_had_a_chance(game: Klondike) -> bool:
    """Whether a card has moved in this pass, or could have. Without a limit, that earns another."""
    to_home, onto_minor, onto_major = card_moves(game)
    return game.had_chance | ((to_home | onto_minor | onto_major) != 0)


@rule
def may_draw(game: Klondike) -> bool:
    has_another_pass = game.passes_left > 0 if has_pass_limit(game) else pass_has_had_a_chance(game)
    may_turn_over = (game.waste_size > 0) & has_another_pass
    return (stock_size(game) > 0) | may_turn_over


@rule
def legal_moves(game: Klondike) -> Moves:
    to_home, onto_minor, onto_major = card_moves(game)
    return to_home, onto_minor, onto_major, 1 if may_draw(game) else 0


@routine
def play(game: Klondike, action: int) -> None:
    if action == DRAW:
        draw(game)
    else:
        kind, card = kind_and_card(action)
        run = take(game, card)
        if kind == TO_FOUNDATION:
            game.home |= run
        elif holds(KINGS, card):
            lay(game, card, run, first_empty_column(game))
        else:
            lay(game, card, run, game.pile[TARGET[kind, card]])
    send_home_automatically(game)


@rule
def draw(game: Klondike) -> None:
    if stock_size(game) == 0:
        turn_waste_over(game)
    elif not has_pass_limit(game):
        game.had_chance = pass_has_had_a_chance(game)
    game.waste_size += min(int(game.draw), stock_size(game))
    note_seen(game, waste(game))


@rule
def turn_waste_over(game: Klondike) -> None:
    game.waste_size = 0
    game.passes_left = max(game.passes_left - 1, 0)
    note_new_pass(game)


@routine
def take(game: Klondike, card: int) -> CardSet:
    """Pick a card up from wherever it lies, with all that cover it."""
    note_card_moved(game)
    if holds(game.in_columns, card):
        run = lift(game, card)
        turn_up(game, game.pile[card], run)
        return run
    if holds(game.home, card):
        game.home &= ~only(card)
    else:
        take_from_waste(game, card)
    return only(card)


@rule
def turn_up(game: Klondike, number: int, lifted: CardSet) -> None:
    """A face-down card is turned up as soon as nothing covers it."""
    bared = tops(game) & game.face_down
    game.face_down &= ~bared
    note_turned_up(game, number, bared, lifted)


@rule
def goes_home_unasked(game: Klondike) -> CardSet:
    """Of the cards that are next on the foundations, those that `auto_foundation` sends there."""
    cards = next_home(game) & automatic(game.home, game.auto_foundation)
    # Taking from a draw-3 waste shifts the threes, so it is never safe.
    spares_waste = game.auto_foundation == AUTO_SAFE and game.draw == 3
    return cards & ~talon(game) if spares_waste else cards


@rule
def send_home_automatically(game: Klondike) -> None:
    while True:
        cards = (tops(game) | waste_top(game)) & goes_home_unasked(game)
        if not cards:
            return
        taken = take(game, first(cards))
        game.home |= taken
