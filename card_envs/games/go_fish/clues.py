"""What the whole table can tell about each hand, kept up as Go Fish is played.

A card in a hand is *identified* once everyone knows its rank. Of the others, a younger one may be
of every rank that an older one may, since it has missed some denials. So one number for each
rank says it all: the youngest so many may be of that rank.
"""

from card_envs.cards import ALL_RANKS, CardSet, only, rank_of
from card_envs.compiled import rule
from card_envs.compiled.primitives import count, first
from card_envs.compiled.rank_rows import assign_ranks, increase_ranks, ranks_under
from card_envs.games.go_fish.state import GoFish, answer, rank_asked, seat_asked


@rule
def _with_room(game: GoFish, seat: int) -> int:
    """The ranks of which one more card in this hand would not have made a set."""
    return ranks_under(game.known[seat], game.set_size - 1)


@rule
def note_dealt(game: GoFish, seat: int, cards: int) -> None:
    game.unidentified[seat] = cards
    assign_ranks(game.known[seat], ALL_RANKS, 0)
    assign_ranks(game.possible[seat], ALL_RANKS, cards)


@rule
def note_shown(game: GoFish, seat: int, rank: int, cards: int) -> None:
    """Everyone has seen the seat get so many cards of this rank."""
    increase_ranks(game.known[seat], only(rank), cards)
    assign_ranks(game.possible[seat], ~_with_room(game, seat), 0)


@rule
def note_held(game: GoFish, seat: int, rank: int, cards: int) -> None:
    """The seat holds at least so many cards of this rank."""
    possible = game.possible[seat]
    for _ in range(game.set_size - 1):  # A fixed count runs faster than a test.
        news = 1 if game.known[seat, rank] < cards else 0
        # Taking it for the oldest card that it may be rules out nothing that could be true.
        increase_ranks(possible, ALL_RANKS & ~ranks_under(possible, possible[rank]), -news)
        game.unidentified[seat] -= news
        note_shown(game, seat, rank, news)


@rule
def note_gone(game: GoFish, seat: int, rank: int, cards: int) -> None:
    """The seat has parted with all that it held of this rank: so many cards, perhaps none."""
    note_held(game, seat, rank, cards)
    assign_ranks(game.known[seat], only(rank), 0)
    assign_ranks(game.possible[seat], only(rank), 0)


@rule
def note_drawn(game: GoFish, seat: int, wanted: int) -> None:
    """The seat has drawn a card that made no set and was not of the rank wanted."""
    game.unidentified[seat] += 1
    # If an older card may be of the rank wanted, one number cannot say that this one is not.
    excluded = only(wanted) & ranks_under(game.possible[seat], 1)
    increase_ranks(game.possible[seat], _with_room(game, seat) & ~excluded, 1)


@rule
def note_question(game: GoFish, action: int, given: CardSet, got: CardSet, made_set: bool) -> None:
    """The player to act has asked, was `given` cards or none, and `got` those or a drawn one."""
    asker, wanted, rank = int(game.player), rank_asked(action), rank_of(first(got))
    game.questions[game.asked], game.heard[game.asked] = action, action + 1
    drew_it = (given == 0) & (rank == wanted)
    game.answers[game.asked] = answer(count(given), drew_it, rank + 1 if made_set else 0)
    game.asked += 1
    game.last_asked[asker], game.refused[asker] = game.asked, int(given == 0) << wanted
    note_held(game, asker, wanted, 1)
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
