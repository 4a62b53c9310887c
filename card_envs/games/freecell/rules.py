"""The rules of FreeCell."""

from dataclasses import dataclass

from card_envs.cards import DECK, CardSet, holds, only
from card_envs.compiled import Array, Int8, record, routine, rule
from card_envs.compiled.primitives import cards_under, count, first
from card_envs.games.shared import solitaire
from card_envs.games.shared.alternating import (
    MINOR,
    ONTO_MAJOR,
    ONTO_MINOR,
    TARGET,
    TO_FOUNDATION,
    automatic,
    fit_on,
    supports,
)
from card_envs.games.shared.base import Moves
from card_envs.games.shared.solitaire import (
    DealPattern,
    first_empty_column,
    lay,
    lay_out,
    lift,
    next_home,
    tops,
)
from card_envs.layout import CARDS, Layout, Part
from card_envs.options import OneOf, Whole, option

ANY, SUPERMOVE, SINGLE = range(3)
TO_CELL, TO_EMPTY = 3, 4


@dataclass(frozen=True, kw_only=True)
class Options(solitaire.SolitaireOptions):
    group_moves: str = option("any", OneOf("any", "supermove", "single"), "which runs move at once")
    cells: int = option(4, Whole(0, 4), "how many cells there are")
    auto_foundation: str = solitaire.auto_foundation_option("none")
    no_repeat: bool = solitaire.no_repeat_option()


class FreeCell(solitaire.Solitaire):
    on_minor: CardSet  # The cards that lie on the club or diamond that they fit on.
    on_major: CardSet
    group_moves: Int8
    cells: Int8
    auto_foundation: Int8


STATE = record(FreeCell)
COLUMNS = 8
ACTIONS = Layout(
    Part("to_foundation", CARDS, "the card goes to its foundation"),
    Part("onto_minor", CARDS, "it goes onto the club or diamond it fits"),
    Part("onto_major", CARDS, "it goes onto the heart or spade it fits"),
    Part("to_cell", CARDS, "it goes to a free cell"),
    Part("to_empty", CARDS, "it goes to an empty column"),
)
PATTERN = DealPattern([list(range(number, 52, COLUMNS)) for number in range(COLUMNS)])
_SPOTS = PATTERN.spots()

score, winners = solitaire.score, solitaire.winners


def action_layout(options: Options) -> Layout:
    return ACTIONS


@routine
def deal(game: FreeCell, deck: Array, dealer: int) -> None:
    lay_out(game, deck, _SPOTS)
    for place in range(COLUMNS, 52):
        card, support = deck[place], deck[place - COLUMNS]
        if TARGET[ONTO_MINOR, card] == support:
            game.on_minor |= only(card)
        if TARGET[ONTO_MAJOR, card] == support:
            game.on_major |= only(card)
    send_home_automatically(game)


@rule
def in_cells(game: FreeCell) -> CardSet:
    return DECK & ~game.in_columns & ~game.home


@rule
def free_cells(game: FreeCell) -> int:
    return game.cells - count(in_cells(game))


@rule
def empty_columns(game: FreeCell) -> int:
    return COLUMNS - count(game.bottoms)


@rule
def in_top_runs(game: FreeCell) -> CardSet:
    """The cards that nothing covers but a run that continues them."""
    runs = cards = tops(game)
    while cards & (game.on_minor | game.on_major):
        cards = supports(cards & game.on_minor) & MINOR | supports(cards & game.on_major) & ~MINOR
        runs |= cards
    return runs


@rule
def longest_run(game: FreeCell, to_empty_column: bool) -> int:
    """How many cards may move at once."""
    if game.group_moves == SUPERMOVE:
        spare_columns = max(empty_columns(game) - to_empty_column, 0)
        return min(int(free_cells(game) + 1) << spare_columns, 13)
    return 13 if game.group_moves == ANY and not to_empty_column else 1


@rule
def legal_moves(game: FreeCell) -> Moves:
    column_tops, celled, runs = tops(game), in_cells(game), in_top_runs(game)
    to_card = celled | runs & cards_under(game.depth, longest_run(game, False))
    to_empty = celled | runs & cards_under(game.depth, longest_run(game, True)) & ~game.bottoms
    return (
        (column_tops | celled) & next_home(game),
        to_card & fit_on(column_tops & MINOR),
        to_card & fit_on(column_tops & ~MINOR),
        column_tops if free_cells(game) else 0,
        to_empty if empty_columns(game) else 0,
    )


@routine
def play(game: FreeCell, action: int) -> None:
    kind, card = action // 52, action % 52
    run = take(game, card)
    if kind == TO_FOUNDATION:
        game.home |= run
    elif kind == TO_EMPTY:
        lay(game, card, run, first_empty_column(game))
    elif kind != TO_CELL:
        lay(game, card, run, game.pile[TARGET[kind, card]])
        game.on_minor |= only(card) if kind == ONTO_MINOR else 0
        game.on_major |= only(card) if kind == ONTO_MAJOR else 0
    send_home_automatically(game)


@rule
def take(game: FreeCell, card: int) -> CardSet:
    """Pick a card up from its cell, or from its column with all that cover it."""
    game.on_minor &= ~only(card)
    game.on_major &= ~only(card)
    return lift(game, card) if holds(game.in_columns, card) else only(card)


@rule
def send_home_automatically(game: FreeCell) -> None:
    while game.auto_foundation:
        uncovered = tops(game) | in_cells(game)
        cards = uncovered & next_home(game) & automatic(game.home, game.auto_foundation)
        if not cards:
            return
        taken = take(game, first(cards))
        game.home |= taken
