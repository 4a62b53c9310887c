"""The record of a game of Klondike, and its piles.

The waste and the stock are one pile, the *talon*, in the order of drawing: its first
`waste_size` cards are the waste. Turning the waste over just sets that number to 0.

    talon   7H 2C 9S KD 4H 4S | QC 3D 8D TS
            waste, 4S on top  | stock, QC next
"""

from typing import Annotated

import numpy as np

from card_envs.cards import DECK, CardSet, only
from card_envs.compiled import Array, Bool, Int8, Int32, record, rule
from card_envs.compiled.primitives import (
    assign,
    cards_at,
    cards_in_threes,
    cards_under,
    count,
    increase,
)
from card_envs.games.shared import solitaire


class Klondike(solitaire.Solitaire):
    face_down: CardSet
    on_face_down: CardSet  # The face-up cards that lie right on a face-down one.
    face_down_in: Annotated[Array, (np.int8, 16)]  # How many lie face down, by column from 1.
    seen: CardSet
    waste_size: Int8
    passes_left: Int32  # After this one. It stays 0 without a limit.
    had_chance: Bool  # Earlier in this pass a card moved, or could have. Kept without a limit.
    draw: Int8
    passes: Int32
    worry_back: Bool
    auto_foundation: Int8
    thoughtful: Bool


STATE = record(Klondike)
COLUMNS = 7


@rule
def face_up(game: Klondike) -> CardSet:
    return game.in_columns & ~game.face_down


@rule
def has_empty_column(game: Klondike) -> bool:
    return count(game.bottoms) < COLUMNS


@rule
def talon(game: Klondike) -> CardSet:
    return DECK & ~game.in_columns & ~game.home


@rule
def waste(game: Klondike) -> CardSet:
    return talon(game) & cards_under(game.depth, game.waste_size)


@rule
def waste_top(game: Klondike) -> CardSet:
    return talon(game) & cards_at(game.depth, game.waste_size - 1)


@rule
def stock(game: Klondike) -> CardSet:
    return talon(game) & ~waste(game)


@rule
def stock_size(game: Klondike) -> int:
    return count(talon(game)) - int(game.waste_size)


@rule
def take_from_waste(game: Klondike, card: int) -> None:
    """Take the waste's top card. The stock's cards each come one place earlier."""
    increase(game.depth, stock(game), -1)
    assign(game.depth, only(card), 0)
    game.waste_size -= 1


@rule
def has_pass_limit(game: Klondike) -> bool:
    return game.passes != 0


@rule
def is_last_pass(game: Klondike) -> bool:
    return has_pass_limit(game) & (game.passes_left == 0)


@rule
def reached_by_drawing(game: Klondike, waste_size: int) -> CardSet:
    """The cards that draws alone bring to the top of a waste that starts at this size."""
    cards = talon(game)
    if game.draw == 1:
        return cards & ~cards_under(game.depth, waste_size)
    last_card = cards_at(game.depth, count(cards) - 1)
    return cards & (last_card | cards_in_threes(game.depth, waste_size + 2))
