"""Another deck under which the game so far would have looked the same to one seat.

The game is gone through again, to note from what was public where in the deck each card may have
lain. It is then played once more, with the same questions, from a deck that fits those notes.
"""

from typing import NamedTuple

from card_envs.cards import DECK, CardSet, holds, of_rank, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import below, branch
from card_envs.compiled.primitives import count, first, last, nth, scratch
from card_envs.games.go_fish.rules import deal, play
from card_envs.games.go_fish.state import GoFish, rank_asked, seat_asked
from card_envs.games.shared.scatter import Puzzle, scatter
from card_envs.games.shared.table import to_the_left


class _Notes(NamedTuple):
    """Each entry is a set of places in the deck."""

    places: Array  # For each card that has come to light, where it may have lain.
    got: Array  # For each seat, what it was dealt and has drawn.
    ruled_out: Array  # For each rank, where no card of it lay that is still hidden.
    claimed: Array  # For each rank: a seat with places here has a hidden one from among them.


@routine
def _play(game: GoFish, action: int) -> None:
    play(game, action)


@rule
def _note_deal(game: GoFish, notes: _Notes) -> None:
    for rank in range(13):
        notes.ruled_out[rank] = notes.claimed[rank] = 0
    players = int(game.num_players)
    for turn in range(players):
        seat = to_the_left(game, game.dealer, turn + 1)
        notes.got[seat] = 0
        cards = game.sets[seat]
        for place in range(turn, game.drawn, players):
            notes.got[seat] |= only(place)
            if cards:  # Sets come first, or a third card of the rank could go down instead.
                notes.places[first(cards)] = only(place)
                cards = without_first(cards)


@rule
def _note_turned_out(notes: _Notes, seat: int, rank: int, cards: CardSet) -> None:
    """These were all the hidden cards of the rank that the seat held."""
    got = notes.got[seat]
    while cards:
        notes.places[first(cards)] = notes.claimed[rank] & got or got & ~notes.ruled_out[rank]
        notes.claimed[rank] &= ~got
        cards = without_first(cards)
    notes.ruled_out[rank] |= got


@rule
def _note_question(game: GoFish, notes: _Notes, action: int) -> None:
    asker, asked, wanted = int(game.player), seat_asked(game, action), rank_asked(action)
    if not game.known[asker, wanted]:
        notes.claimed[wanted] |= notes.got[asker] & ~notes.ruled_out[wanted]
    given = of_rank(game.hands[asked], wanted)
    _note_turned_out(notes, asked, wanted, given & ~game.shown)

    place, laid_before = int(game.drawn), game.laid
    _play(game, action)
    laid = game.laid & ~laid_before
    newly_seen = laid & ~game.shown & ~given
    if not given:
        notes.got[asker] |= only(place)
        notes.ruled_out[wanted] |= only(place)
        if game.player == asker or laid:
            # The rank wanted is shown. Which card of another set was drawn is not, so any will do.
            drawn = int(game.deck[place]) if game.player == asker else last(newly_seen)
            notes.places[drawn] = only(place)
            newly_seen &= ~only(drawn)
            notes.ruled_out[drawn % 13] |= only(place)
    if laid:
        _note_turned_out(notes, asker, first(laid) % 13, newly_seen)


@rule
def _pose(game: GoFish, notes: _Notes, seat: int, key: int) -> Puzzle:
    """Finish the notes, and leave in the hands only what the seat knows to be there."""
    unseen = DECK & ~game.laid & ~game.shown & ~game.hands[seat]
    for card in range(52):
        if holds(unseen, card):
            notes.places[card] = DECK & ~notes.ruled_out[card % 13] & ~notes.got[seat]
    for place in range(game.drawn):
        if holds(notes.got[seat], place):
            notes.places[game.deck[place]] = only(place)
    unclaimed = unseen
    for places in range(1, game.num_players):
        other = to_the_left(game, seat, places)
        game.hands[other] &= game.shown
        for rank in range(13):
            claim = notes.claimed[rank] & notes.got[other]
            if claim:
                cards = of_rank(unclaimed, rank)
                card = nth(cards, below(branch(key, 13 * other + rank), count(cards)))
                notes.places[card] = claim
                game.hands[other] |= only(card)
                unclaimed &= ~only(card)
    hands = game.hands[: game.num_players]
    return Puzzle(DECK, notes.places, unseen, notes.got, hands, int(game.set_size) - 1)


@routine
def redeal(game: GoFish, seat: int, key: int) -> None:
    questions, dealer = int(game.asked), int(game.dealer)
    deck, place_of = scratch(), scratch()
    notes = _Notes(scratch(), scratch(), scratch(), scratch())
    for place in range(52):
        deck[place] = game.deck[place]
    deal(game, deck, dealer)
    _note_deal(game, notes)
    for number in range(questions):
        _note_question(game, notes, int(game.questions[number]))

    scatter(_pose(game, notes, seat, branch(key, 0)), place_of, branch(key, 1))
    for card in range(52):
        deck[place_of[card]] = card
    deal(game, deck, dealer)
    for number in range(questions):
        _play(game, int(game.questions[number]))
