"""Another deck under which the game so far would have looked the same to one seat.

The game is gone through again, to note from what was public where in the deck each card may have
lain. It is then played once more, with the same questions, from a deck that fits those notes.
"""

from typing import NamedTuple

from card_envs.cards import DECK, CardSet, holds, of_rank, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import first, last, scratch
from card_envs.games.go_fish.matching import match
from card_envs.games.go_fish.mixing import mix
from card_envs.games.go_fish.puzzle import POOL, Board, Puzzle
from card_envs.games.go_fish.rules import deal, play
from card_envs.games.go_fish.state import GoFish, rank_asked, seat_asked
from card_envs.games.shared.table import to_the_left


class _Notes(NamedTuple):
    """The first five are a `Puzzle`'s, as far as the cards have come to light."""

    places: Array
    group: Array
    claims: Array
    thirds: Array
    got: Array
    ruled_out: Array  # For each rank, where no card of it lay that is still hidden.
    claimed: Array  # For each rank: a seat with places here has a hidden one from among them.


@routine
def _play(game: GoFish, action: int) -> None:
    play(game, action)


@rule
def _note_deal(game: GoFish, notes: _Notes) -> None:
    for card in range(52):
        notes.group[card], notes.claims[card] = card, 0
    for rank in range(13):
        notes.ruled_out[rank] = notes.claimed[rank] = notes.thirds[rank] = 0
    for holder in range(POOL + 1):
        notes.got[holder] = 0
    players = int(game.num_players)
    for turn in range(players):
        seat = to_the_left(game, game.dealer, turn + 1)
        cards = game.sets[seat]
        for place in range(turn, game.drawn, players):
            notes.got[seat] |= only(place)
            if cards:  # Sets come first, or a third card of the rank could go down instead.
                notes.places[first(cards)] = only(place)
                cards = without_first(cards)
        for rank in range(13):
            notes.thirds[rank] |= notes.got[seat] if of_rank(game.sets[seat], rank) else 0


@rule
def _note_group(notes: _Notes, cards: CardSet, places: int, claims: int) -> None:
    left = cards
    while left:
        card, left = first(left), without_first(left)
        notes.places[card], notes.group[card], notes.claims[card] = places, first(cards), claims


@rule
def _note_turned_out(notes: _Notes, seat: int, rank: int, cards: CardSet) -> None:
    """These were all the hidden cards of the rank that the seat held."""
    got = notes.got[seat]
    _note_group(notes, cards, got & ~notes.ruled_out[rank], notes.claimed[rank] & got)
    notes.claimed[rank] &= ~got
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
def _pose(game: GoFish, notes: _Notes, seat: int, shown: Array) -> Puzzle:
    """Finish the notes with what the seat alone knows: its own cards."""
    unseen, own = DECK & ~game.laid & ~game.shown & ~game.hands[seat], notes.got[seat]
    for rank in range(13):
        places = DECK & ~notes.ruled_out[rank] & ~own
        _note_group(notes, of_rank(unseen, rank), places, notes.claimed[rank] & ~own)
    for place in range(game.drawn):
        if holds(own, place):
            notes.places[game.deck[place]] = only(place)
    for holder in range(POOL + 1):
        shown[holder] = game.hands[holder] & game.shown if holder < game.num_players else 0
    most = int(game.set_size) - 1
    return Puzzle(
        notes.places, notes.group, notes.claims, notes.thirds, unseen, notes.got, shown, most
    )


@routine
def redeal(game: GoFish, seat: int, key: int) -> None:
    questions, dealer = int(game.asked), int(game.dealer)
    deck = scratch()
    notes = _Notes(scratch(), scratch(), scratch(), scratch(), scratch(), scratch(), scratch())
    for place in range(52):
        deck[place] = game.deck[place]
    deal(game, deck, dealer)
    _note_deal(game, notes)
    for number in range(questions):
        _note_question(game, notes, int(game.questions[number]))

    puzzle = _pose(game, notes, seat, scratch())
    board = Board(scratch(), scratch(), scratch(), scratch())
    match(puzzle, board, branch(key, 0))
    mix(puzzle, board, branch(key, 1))
    deal(game, board.card_at, dealer)
    for number in range(questions):
        _play(game, int(game.questions[number]))
