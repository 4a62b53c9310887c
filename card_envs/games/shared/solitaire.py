"""What the solitaires share: options, columns, foundations and the score."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from card_envs import options
from card_envs.cards import (
    ACES,
    DECK,
    CardSet,
    holds,
    next_in_suit,
    only,
    previous_in_suit,
    without_first,
)
from card_envs.compiled import Array, Bool, Int8, Int64, routine, rule
from card_envs.compiled.chance import branch, shuffle
from card_envs.compiled.primitives import (
    CardTable,
    assign,
    cards_at,
    cards_under,
    count,
    first,
    increase,
    scratch,
)
from card_envs.games.shared.base import State
from card_envs.options import Flag, OneOf, Whole, option

PROGRESS, WIN = range(2)
AUTO_NONE, AUTO_ACES, AUTO_SAFE = range(3)
# Columns are piles 1 and up.
STOCK, WASTE = 30, 31


@dataclass(frozen=True, kw_only=True)
class SolitaireOptions(options.Options):
    """Base class of a solitaire's options.

    Attributes:
        reward: `"progress"` or `"win"`. The game's record needs an `Int8` field of this name.
        max_steps: The number of steps after which an episode is truncated.
    """

    reward: str = option(
        "progress",
        OneOf("progress", "win"),
        "`progress` pays the share of the game's cards that the step brought home; `win` pays"
        " 1 for a win",
    )
    max_steps: int = option(
        1000,
        Whole(1, 10**9),
        "the episode is truncated after this many steps; a masked action counts as a step",
    )


def auto_foundation_option(default: str) -> str:
    meaning = "which uncovered cards go to the foundations without an action"
    return option(default, OneOf("none", "aces", "safe"), meaning)


def thoughtful_option() -> bool:
    return option(False, Flag(), "the observation also shows every face-down card")


def no_repeat_option() -> bool:
    return option(False, Flag(), "a move that returns to an earlier position is masked")


class Solitaire(State):
    pile: CardTable  # The pile that each card lies in. Stale for a card at home or in a cell.
    depth: CardTable  # How many cards cover it there, or come before it in the stock.
    in_columns: CardSet
    bottoms: CardSet  # The cards with nothing beneath them in a column.
    home: CardSet
    layout_hash: Int64  # Tells apart what lies on what, whatever the order of the columns.
    resumed: Bool  # It began at a later position, whose cards at home earn nothing.
    reward: Int8
    observation: Int8


class DealPattern(NamedTuple):
    """Which places of the deck each pile is dealt: bottom to top, the stock as it is drawn."""

    columns: list[list[int]]
    stock: range = range(0)
    waste: range = range(0)

    def spots(self) -> Array:
        """For each place of the deck: its pile, its depth, and whether it is a column's bottom."""
        spots = np.zeros((52, 3), np.int64)
        for number, places in enumerate(self.columns, start=1):
            for depth, place in enumerate(reversed(places)):
                spots[place] = number, depth, place == places[0]
        for pile, order in ((STOCK, self.stock), (WASTE, self.waste)):
            for depth, place in enumerate(order):
                spots[place] = pile, depth, False
        return spots


_TABLE_TOP = 52
_LYING_ON = np.array([branch(1, pair) for pair in range(52 * 53)]).reshape(52, 53)


@rule
def lay_out(game: Solitaire, deck: Array, spots: Array) -> None:
    bottoms = 0
    for place in range(52):
        card = int(deck[place])
        game.pile[card] = spots[place, 0]
        game.depth[card] = spots[place, 1]
        bottoms |= spots[place, 2] << card
    game.bottoms = bottoms
    game.in_columns = cards_under(game.pile, STOCK)


@rule
def column(game: Solitaire, number: int) -> CardSet:
    return game.in_columns & cards_at(game.pile, number)


@rule
def tops(game: Solitaire) -> CardSet:
    return game.in_columns & cards_at(game.depth, 0)


@rule
def beneath(game: Solitaire, card: int) -> CardSet:
    """The card that this card of a column lies on, if any."""
    return column(game, game.pile[card]) & cards_at(game.depth, game.depth[card] + 1)


@rule
def above(game: Solitaire, card: int) -> CardSet:
    """The card that lies on this card of a column, if any."""
    return column(game, game.pile[card]) & cards_at(game.depth, game.depth[card] - 1)


@rule
def link(card: int, support: CardSet) -> int:
    """What `layout_hash` changes by when the card comes to lie on `support`, or leaves it."""
    return int(_LYING_ON[card, first(support | only(_TABLE_TOP))])


@rule
def lift(game: Solitaire, card: int) -> CardSet:
    """Take a card out of its column with all that cover it, and return them."""
    cards = column(game, game.pile[card])
    size = game.depth[card] + 1
    run = cards & cards_under(game.depth, size)
    game.layout_hash ^= link(card, cards & cards_at(game.depth, size))
    increase(game.depth, cards & ~run, -size)
    game.in_columns &= ~run
    game.bottoms &= ~run
    return run


@rule
def lay(game: Solitaire, card: int, run: CardSet, number: int) -> None:
    """Put a lifted run, which starts with `card`, on a column."""
    cards = column(game, number)
    game.layout_hash ^= link(card, cards & cards_at(game.depth, 0))
    increase(game.depth, cards, count(run))
    assign(game.pile, run, number)
    game.in_columns |= run
    if not cards:
        game.bottoms |= only(card)


@rule
def first_empty_column(game: Solitaire) -> int:
    number = 1
    while column(game, number):
        number += 1
    return number


@rule
def next_home(game: Solitaire) -> CardSet:
    return next_on_foundations(game.home)


@rule
def next_on_foundations(home: CardSet) -> CardSet:
    """The card that each foundation takes next."""
    return (next_in_suit(home) | ACES) & ~home


@rule
def foundation_tops(game: Solitaire) -> CardSet:
    return game.home & ~previous_in_suit(game.home)


@rule
def covering_next_home(game: Solitaire) -> CardSet:
    """The cards of the columns that lie somewhere above a card that goes home next."""
    needed, covering = next_home(game) & game.in_columns, 0
    for _ in range(4):  # A fixed count runs faster than a test.
        card = first(needed) & 63
        over = column(game, game.pile[card]) & cards_under(game.depth, game.depth[card])
        covering |= over if needed else 0
        needed = without_first(needed)
    return covering


@rule
def solitaire_score(game: Any, cards_home: int, cards_to_win: int) -> float:
    """Compute a solitaire's `score` in the way that its option `reward` asks for.

    Args:
        game: The game's record.
        cards_home: How many cards have reached their goal.
        cards_to_win: How many cards must reach it to win.

    Returns:
        Under `"progress"`, `cards_home / cards_to_win`. Under `"win"`, 1 for a won game and
        otherwise 0.
    """
    return 0.0 if game.reward == WIN and cards_home < cards_to_win else cards_home / cards_to_win


@rule
def score(game: Solitaire, seat: int) -> float:
    return solitaire_score(game, count(game.home), 52)


@rule
def winners(game: Solitaire) -> int:
    return 1 if game.home == DECK else 0


@routine
def shuffle_hidden(game: Solitaire, hidden: CardSet, key: int, turns: int) -> None:
    """Deal the hidden cards at random into the spots that they fill together.

    Each of the `turns` then passes every card on to the next one's spot.
    """
    spots = scratch()
    size = 0
    cards = hidden
    while cards:
        card = first(cards)
        spot = int(game.pile[card]) * 64 + int(game.depth[card]) * 2 + holds(game.bottoms, card)
        # Sorted, so that the result owes nothing to where each card really lay.
        place = size
        while place and spots[place - 1] > spot:
            spots[place] = spots[place - 1]
            place -= 1
        spots[place] = spot
        size += 1
        cards = without_first(cards)
    shuffle(spots, size, key)
    game.bottoms &= ~hidden
    cards = hidden
    for place in range(size):
        card, spot = first(cards), spots[(place + turns) % size if turns else place]
        game.pile[card] = spot // 64
        game.depth[card] = spot % 64 // 2
        game.bottoms |= (spot % 2) << card
        cards = without_first(cards)
    game.in_columns = (game.in_columns & ~hidden) | (hidden & cards_under(game.pile, STOCK))
