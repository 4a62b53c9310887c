"""The rules of Golf. A card is home once it has left its column."""

from dataclasses import dataclass

from card_envs.cards import ALL_RANKS, CardSet, cards_of_ranks, only
from card_envs.compiled import Array, Bool, Int8, record, routine, rule
from card_envs.compiled.primitives import assign, cards_at, count, first, increase
from card_envs.errors import InputError
from card_envs.games.shared import solitaire
from card_envs.games.shared.base import Moves, observation_option
from card_envs.games.shared.solitaire import (
    STOCK,
    WASTE,
    DealPattern,
    lay_out,
    lift,
    solitaire_score,
    tops,
)
from card_envs.layout import CARDS, ONE, Layout, Part
from card_envs.options import Flag, option


@dataclass(frozen=True, kw_only=True)
class Options(solitaire.SolitaireOptions):
    must_play: bool = option(True, Flag(), "a draw is legal only when no card can be played")
    wrap: bool = option(False, Flag(), "ace and king are neighbours")
    kings_block: bool = option(False, Flag(), "nothing may be played on a king")
    thoughtful: bool = solitaire.thoughtful_option()
    observation: str = observation_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wrap and self.kings_block:
            raise InputError("wrap and kings_block contradict each other; choose one or neither")


class Golf(solitaire.Solitaire):
    waste_top: Int8
    must_play: Bool
    wrap: Bool
    kings_block: Bool
    thoughtful: Bool


STATE = record(Golf)
COLUMNS, COLUMN_CARDS = 7, 35
ACTIONS = Layout(
    Part("play", CARDS, "the card goes from its column to the waste"),
    Part("draw", ONE, "turn a card of the stock"),
)
DRAW = ACTIONS.starts().draw
PATTERN = DealPattern(
    [list(range(number, COLUMN_CARDS, COLUMNS)) for number in range(COLUMNS)],
    waste=range(COLUMN_CARDS, COLUMN_CARDS + 1),
    stock=range(COLUMN_CARDS + 1, 52),
)
_SPOTS = PATTERN.spots()
_ACE, _KING = 1, 1 << 12


def action_layout(options: Options) -> Layout:
    return ACTIONS


@routine
def deal(game: Golf, deck: Array, dealer: int) -> None:
    lay_out(game, deck, _SPOTS)
    game.waste_top = deck[COLUMN_CARDS]


@rule
def stock(game: Golf) -> CardSet:
    return cards_at(game.pile, STOCK)


@rule
def waste(game: Golf) -> CardSet:
    return cards_at(game.pile, WASTE)


@rule
def playable_on(game: Golf, card: int) -> CardSet:
    """The cards that may follow this one onto the waste."""
    rank = only(card % 13)
    neighbours = (rank << 1 | rank >> 1) & ALL_RANKS
    if game.wrap and rank & (_ACE | _KING):
        neighbours |= (_ACE | _KING) & ~rank
    return 0 if game.kings_block and rank == _KING else cards_of_ranks(neighbours)


@rule
def legal_moves(game: Golf) -> Moves:
    playable = tops(game) & playable_on(game, game.waste_top)
    may_draw = game.in_columns != 0 and stock(game) != 0 and not (game.must_play and playable != 0)
    return playable, 1 if may_draw else 0


@rule
def play(game: Golf, action: int) -> None:
    if action == DRAW:
        card = first(stock(game) & cards_at(game.depth, 0))
        increase(game.depth, stock(game) & ~only(card), -1)
    else:
        card = action
        game.home |= lift(game, card)
    increase(game.depth, waste(game), 1)
    assign(game.pile, only(card), WASTE)
    game.waste_top = card


@rule
def score(game: Golf, seat: int) -> float:
    return solitaire_score(game, count(game.home), COLUMN_CARDS)


@rule
def winners(game: Golf) -> int:
    return 0 if game.in_columns else 1
