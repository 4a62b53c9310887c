"""What the whole table can tell about each hand, kept up as Go Fish is played.

A card in a hand is *identified* once everyone knows its rank. Of the others, a younger one may be
of every rank that an older one may, since it has missed some denials. So one number for each
rank says it all: the youngest so many may be of that rank.
"""

import numpy as np

from card_envs.cards import CardSet, ranks_of
from card_envs.compiled import rule
from card_envs.compiled.primitives import count, first
from card_envs.compiled.rank_rows import ROW, assign_ranks
from card_envs.compiled.vectors import Vector, at_least, at_most, rank_row, store, where_positive
from card_envs.games.go_fish.state import GoFish, answer, rank_asked, seat_asked

_ONLY = np.eye(13, ROW, dtype=np.int8)  # For each rank, a row with 1 for it alone.


@rule
def _changed(row: Vector, rank: int, new: Vector) -> Vector:
    """The row, with one rank's entry taken from another row."""
    return where_positive(rank_row(_ONLY[rank], 0), new, row)


@rule
def _room(game: GoFish, known: Vector) -> Vector:
    """For each rank, how many more cards a hand can hold and make no set."""
    return game.set_size - 1 - known


@rule
def note_dealt(game: GoFish, seat: int, cards: int) -> None:
    game.unidentified[seat] = cards
    assign_ranks(game.known[seat], -1, 0)
    assign_ranks(game.possible[seat], -1, cards)


@rule
def note_shown(game: GoFish, seat: int, rank: int, cards: int) -> None:
    """Everyone has seen the seat get so many cards of this rank."""
    known, possible = rank_row(game.known[seat], 0), rank_row(game.possible[seat], 0)
    known = _changed(known, rank, known + cards)
    store(game.known[seat], 0, known)
    store(game.possible[seat], 0, where_positive(_room(game, known), possible, 0))


@rule
def _identify(game: GoFish, seat: int, rank: int, cards: int) -> int:
    """The seat holds at least so many cards of this rank. Returns how many of them are news."""
    news = max(cards - game.known[seat, rank], 0)
    # Taking them for the oldest cards that they may be rules out nothing that could be true.
    possible, younger = rank_row(game.possible[seat], 0), game.possible[seat, rank] - news
    game.unidentified[seat] -= news
    store(game.possible[seat], 0, at_least(possible - news, at_most(possible, younger)))
    return int(news)


@rule
def note_held(game: GoFish, seat: int, rank: int) -> None:
    """The seat holds a card of this rank."""
    note_shown(game, seat, rank, _identify(game, seat, rank, 1))


@rule
def note_gone(game: GoFish, seat: int, rank: int, cards: int) -> None:
    """The seat has parted with all that it held of this rank: so many cards, perhaps none."""
    _identify(game, seat, rank, cards)
    other_ranks = 1 - rank_row(_ONLY[rank], 0)
    known, possible = rank_row(game.known[seat], 0), rank_row(game.possible[seat], 0)
    store(game.known[seat], 0, where_positive(other_ranks, known, 0))
    store(game.possible[seat], 0, where_positive(other_ranks, possible, 0))


@rule
def note_drawn(game: GoFish, seat: int, wanted: int) -> None:
    """The seat has drawn a card that made no set and was not of the rank wanted."""
    known, possible = rank_row(game.known[seat], 0), rank_row(game.possible[seat], 0)
    room = _room(game, known)
    # If an older card may be of the rank wanted, one number cannot say that this one is not.
    may_be = _changed(room, wanted, at_most(room, possible))
    store(game.possible[seat], 0, where_positive(may_be, possible + 1, possible))
    game.unidentified[seat] += 1


@rule
def note_question(game: GoFish, action: int, given: CardSet, got: CardSet, made_set: bool) -> None:
    """The player to act has asked, was `given` cards or none, and `got` those or a drawn one."""
    asker, wanted, rank = int(game.player) & 7, rank_asked(action), first(ranks_of(got))
    number = int(game.asked) & 127  # The compiler then knows that it is not negative.
    game.questions[number], game.heard[number] = action, action + 1
    drew_it = (given == 0) & (rank == wanted)
    game.answers[number] = answer(count(given), drew_it, rank + 1 if made_set else 0)
    game.asked = game.last_asked[asker] = number + 1
    game.refused[asker] = int(given == 0) << wanted
    note_held(game, asker, wanted)
    note_gone(game, seat_asked(game, action), wanted, count(given))
    if made_set:
        note_gone(game, asker, rank, int(game.set_size) - count(got))
    elif rank == wanted:
        game.shown |= got
        note_shown(game, asker, rank, count(got))
    else:
        note_drawn(game, asker, wanted)


@rule
def note_deal(game: GoFish) -> None:
    game.shown = game.asked = 0
    for seat in range(game.num_players):
        note_dealt(game, seat, count(game.hands[seat]))
