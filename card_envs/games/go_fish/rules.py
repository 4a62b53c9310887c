"""The rules of Go Fish. A *set* is a pair, or with `set_size=4` a book."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from card_envs import options
from card_envs.cards import ACES, CardSet, holds, only, ranks_of
from card_envs.compiled import Array, Int8, record, routine, rule
from card_envs.games.base import Moves
from card_envs.games.go_fish.clues import (
    MOST_PLAYERS,
    Clues,
    note_dealt,
    note_drawn,
    note_gone,
    note_held,
    note_shown,
)
from card_envs.games.table import players_option, to_the_left
from card_envs.layout import Layout, Part
from card_envs.options import OneOf, Whole, option
from card_envs.primitives import count, first

FEWEST_PLAYERS = 2
WIN, PAIRS = range(2)
# A question draws one of at most 50 cards, or brings cards of a rank together, three times a rank.
MOST_QUESTIONS = 50 + 3 * 13


class _SetSize(Whole):
    def __str__(self) -> str:
        return "2 or 4"

    def check(self, name: str, value: Any) -> Any:
        if super().check(name, value) == 3:
            raise ValueError(f"{name} must be {self}, not 3")
        return int(value)


@dataclass(frozen=True, kw_only=True)
class Options(options.Options):
    num_players: int = players_option(4, FEWEST_PLAYERS, MOST_PLAYERS)
    set_size: int = option(2, _SetSize(2, 4), "the cards of a rank that are laid down together")
    hand_size: int = option(6, Whole(1, 8), "the cards dealt to each player")
    reward: str = option(
        "win",
        OneOf("win", "pairs"),
        "`win`: the winners share 1, and everyone pays 1 / players. "
        "`pairs`: each set, less the table's mean",
    )


class GoFish(Clues):
    hands: Annotated[Array, (np.int64, MOST_PLAYERS)]
    sets: Annotated[Array, (np.int64, MOST_PLAYERS)]  # The cards that each seat has laid down.
    laid: CardSet  # All of those.
    shown: CardSet  # The cards that everyone saw go into a hand, where they made no set.
    hand_size: Int8
    reward: Int8
    won_by: Int8  # Seat bits, and none until the game is over.
    drawn: Int8  # The pool is the deck from here on.
    asked: Int8
    # These two are the whole game so far, which `resample_hidden` goes through again.
    deck: Annotated[Array, (np.int8, 52)]
    questions: Annotated[Array, (np.int8, MOST_QUESTIONS)]


STATE = record(GoFish)


def action_layout(options: Options) -> Layout:
    meaning = "ask that player, counted from the one on your left, for that rank"
    return Layout(Part("ask", (options.num_players - 1, 13), meaning))


@rule
def seat_asked(game: GoFish, action: int) -> int:
    return to_the_left(game, game.player, action // 13 + 1)


@rule
def of_rank(cards: CardSet, rank: int) -> CardSet:
    return cards & ACES << rank


@rule
def take(game: GoFish, seat: int, cards: CardSet, rank: int) -> bool:
    """Add cards of one rank to a hand. Says whether they made a set, which is then laid down."""
    hand = game.hands[seat] | cards
    is_set: bool = count(of_rank(hand, rank)) == game.set_size
    laid = of_rank(hand, rank) if is_set else 0
    game.hands[seat] = hand & ~laid
    game.sets[seat] |= laid
    game.laid |= laid
    return is_set


@rule
def end_game(game: GoFish) -> None:
    most = 0
    for seat in range(game.num_players):
        most = max(most, count(game.sets[seat]))
    for seat in range(game.num_players):
        game.won_by |= only(seat) if count(game.sets[seat]) == most else 0


@routine
def deal(game: GoFish, deck: Array, dealer: int) -> None:
    game.dealer = game.player = dealer
    game.laid = game.shown = game.won_by = game.asked = 0
    for place in range(52):
        game.deck[place] = deck[place]
    for seat in range(game.num_players):
        game.hands[seat] = game.sets[seat] = 0
    game.drawn = game.hand_size * game.num_players
    # Of three of a kind the first two dealt go down, so their suits say nothing about the third.
    seat = dealer
    for place in range(game.drawn):
        seat = to_the_left(game, seat, 1)
        take(game, seat, only(deck[place]), int(deck[place]) % 13)
    for seat in range(game.num_players):
        note_dealt(game, seat, count(game.hands[seat]))
        if game.hands[seat] == 0:
            end_game(game)


@rule
def legal_moves(game: GoFish) -> Moves:
    ranks = 0 if game.won_by else ranks_of(game.hands[game.player])
    others = int(game.num_players) - 1
    # A word of 52 actions has room for the questions to four players.
    return ranks * ACES & only(13 * min(others, 4)) - 1, ranks if others == 5 else 0


@rule
def play(game: GoFish, action: int) -> None:
    asker, asked, wanted = int(game.player), seat_asked(game, action), action % 13
    game.questions[game.asked] = action
    game.asked += 1
    note_held(game, asker, wanted, 1)

    cards = of_rank(game.hands[asked], wanted)
    game.hands[asked] &= ~cards
    note_gone(game, asked, wanted, count(cards))
    if not cards:
        cards = only(game.deck[game.drawn])
        game.drawn += 1

    rank = first(cards) % 13
    if take(game, asker, cards, rank):
        note_gone(game, asker, rank, int(game.set_size) - count(cards))
    elif rank == wanted:
        game.shown |= cards
        note_shown(game, asker, rank, count(cards))
    else:
        note_drawn(game, asker, wanted)

    game.player = asker if rank == wanted else to_the_left(game, asker, 1)
    if game.hands[asker] == 0 or game.hands[asked] == 0 or game.drawn == 52:
        end_game(game)


@rule
def score(game: GoFish, seat: int) -> float:
    players = int(game.num_players)
    if game.reward == PAIRS:
        return (count(game.sets[seat]) - count(game.laid) / players) / int(game.set_size)
    if not game.won_by:
        return 0.0
    return holds(int(game.won_by), seat) / count(game.won_by) - 1 / players


@rule
def winners(game: GoFish) -> int:
    return int(game.won_by)
