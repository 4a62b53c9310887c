"""The rules of FreeCell."""

from dataclasses import dataclass

from card_envs.cards import DECK, CardSet, holds, only
from card_envs.compiled import Array, Int8, record, routine, rule
from card_envs.compiled.primitives import cards_under, count, first
from card_envs.games.shared import solitaire
from card_envs.games.shared.alternating import (
    MAJOR,
    MINOR,
    ONTO_MAJOR,
    ONTO_MINOR,
    TARGET,
    TO_FOUNDATION,
    automatic,
    fit_on,
    supports,
)
from card_envs.games.shared.base import Moves, kind_and_card, observation_option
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
    group_moves: str = option(
        "any", OneOf("any", "supermove", "single"), "which runs of cards may move in one action"
    )
    cells: int = option(4, Whole(0, 4), "how many cells there are")
    auto_foundation: str = solitaire.auto_foundation_option("none")
    no_repeat: bool = solitaire.no_repeat_option()
    observation: str = observation_option()


class FreeCell(solitaire.Solitaire):
    on_minor: CardSet  # The cards that lie on the club or diamond that they fit on.
    on_major: CardSet
    top_runs: CardSet  # The cards that nothing covers but a run that continues them.
    # The cards that have left each kind of place since a card last went home: see `repeats`.
    left_minor: CardSet
    left_major: CardSet
    left_cell: CardSet
    left_bottom: CardSet
    group_moves: Int8
    cells: Int8
    auto_foundation: Int8


STATE = record(FreeCell)
COLUMNS = 8
ACTIONS = Layout(
    Part("to_foundation", CARDS, "the card goes to its foundation"),
    Part("onto_minor", CARDS, "the card goes onto the club or diamond that it fits on"),
    Part("onto_major", CARDS, "the card goes onto the heart or spade that it fits on"),
    Part("to_cell", CARDS, "the card goes to a free cell"),
    Part("to_empty", CARDS, "the card goes to an empty column"),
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
    find_top_runs(game)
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
def runs_under(game: FreeCell, cards: CardSet) -> CardSet:
    """These cards, and all beneath them that they continue as a run."""
    runs = cards
    while cards & (game.on_minor | game.on_major):
        onto_minor, onto_major = supports(cards & game.on_minor), supports(cards & game.on_major)
        cards = (onto_minor & MINOR) | (onto_major & MAJOR)
        runs |= cards
    return runs


@rule
def find_top_runs(game: FreeCell) -> None:
    game.top_runs = runs_under(game, tops(game))


def fill_in(game: FreeCell) -> None:
    """Give a stored record what it lacks. Its past is unknown, so any card may have moved."""
    find_top_runs(game)
    game.left_minor = game.left_major = game.left_cell = game.left_bottom = DECK


@rule
def longest_run(game: FreeCell, to_empty_column: bool) -> int:
    """How many cards may move at once."""
    if game.group_moves == SUPERMOVE:
        spare_columns = max(empty_columns(game) - to_empty_column, 0)
        return min(int(free_cells(game) + 1) << spare_columns, 13)
    return 13 if game.group_moves == ANY and not to_empty_column else 1


@rule
def legal_moves(game: FreeCell) -> Moves:
    column_tops, celled, runs = tops(game), in_cells(game), game.top_runs
    to_card = celled | (runs & cards_under(game.depth, longest_run(game, False)))
    to_empty = celled | (runs & cards_under(game.depth, longest_run(game, True)) & ~game.bottoms)
    return (
        (column_tops | celled) & next_home(game),
        to_card & fit_on(column_tops & MINOR),
        to_card & fit_on(column_tops & MAJOR),
        column_tops if free_cells(game) else 0,
        to_empty if empty_columns(game) else 0,
    )


@routine
def play(game: FreeCell, action: int) -> None:
    kind, card = kind_and_card(action)
    run = take(game, card)
    if kind == TO_FOUNDATION:
        put_home(game, run)
    elif kind != TO_CELL:
        number = first_empty_column(game) if kind == TO_EMPTY else game.pile[TARGET[kind, card]]
        lay(game, card, run, number)
        game.on_minor |= only(card) if kind == ONTO_MINOR else 0
        game.on_major |= only(card) if kind == ONTO_MAJOR else 0
        game.top_runs |= run
    send_home_automatically(game)


@rule
def take(game: FreeCell, card: int) -> CardSet:
    """Pick a card up from its cell, or from its column with all that cover it."""
    game.left_minor |= only(card) & game.on_minor
    game.left_major |= only(card) & game.on_major
    game.left_cell |= only(card) & ~game.in_columns
    game.left_bottom |= only(card) & game.bottoms
    game.on_minor &= ~only(card)
    game.on_major &= ~only(card)
    if not holds(game.in_columns, card):
        return only(card)
    run = lift(game, card)
    game.top_runs = (game.top_runs & ~run) | runs_under(game, tops(game) & ~game.top_runs)
    return run


@rule
def put_home(game: FreeCell, cards: CardSet) -> None:
    game.home |= cards
    game.left_minor = game.left_major = game.left_cell = game.left_bottom = 0


@rule
def send_home_automatically(game: FreeCell) -> None:
    while game.auto_foundation:
        uncovered = tops(game) | in_cells(game)
        cards = uncovered & next_home(game) & automatic(game.home, game.auto_foundation)
        if not cards:
            return
        put_home(game, take(game, first(cards)))
