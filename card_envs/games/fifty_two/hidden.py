"""Dealing anew all that a seat of Fifty-Two cannot know."""

from card_envs.cards import DECK, CardSet, holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch, shuffle
from card_envs.compiled.primitives import cards_at, first, scratch
from card_envs.games.fifty_two.dealing import deal_hands, replace_cards
from card_envs.games.fifty_two.rules import choosing_together
from card_envs.games.fifty_two.state import NAMING, FiftyTwo, ended_in_showdown
from card_envs.games.shared.table import to_the_left

_FACES, _RESTOCK, _COINS = range(3)
_BLANK = -1


@rule
def _replay_with_blanks(game: FiftyTwo, key: int) -> None:
    """Deal and draw as the table saw it done, with numbers that stand for no card yet."""
    drew = int(game.drew)
    for place in range(52):
        game.deck[place] = place
    deal_hands(game)
    for place in range(game.num_players):
        seat = to_the_left(game, game.dealer, place + 1)
        if holds(drew, seat):
            kept = int(game.hands[seat])
            for _ in range(game.cards_drawn[seat]):
                kept = without_first(kept)
            replace_cards(game, seat, int(game.hands[seat]) & ~kept, key)


@routine
def _assign_faces(faces: Array, blanks: CardSet, cards: CardSet) -> CardSet:
    """Write into `faces` which of these cards each of these blanks is. Returns the cards."""
    left = cards
    while blanks:
        faces[first(blanks)] = first(left)
        blanks, left = without_first(blanks), without_first(left)
    return cards


@routine
def _faces_of(faces: Array, blanks: CardSet) -> CardSet:
    cards = 0
    while blanks:
        cards |= only(faces[first(blanks)])
        blanks = without_first(blanks)
    return cards


@routine
def resample_hidden(game: FiftyTwo, seat: int, key: int) -> None:
    """Replay the hand with blank cards, then give them faces: first those that the seat saw.

    So a card that the seat threw away turns up again only where a new stock could have taken it.
    """
    dealt, hand = int(game.dealt[seat]), int(game.hands[seat])
    _replay_with_blanks(game, branch(key, _RESTOCK))
    faces, known = scratch(), 0
    faces[:] = _BLANK

    if ended_in_showdown(game):
        for other in range(game.num_players):
            if holds(game.in_hand, other):
                known |= _assign_faces(
                    faces, int(game.hands[other]), cards_at(game.shown_by, other + 1)
                )
    # Where a shown hand may hold the seat's old cards, it alone says where those are.
    if game.phase != NAMING and not (known and holds(game.gathered, seat)):
        before, after = int(game.dealt[seat]), int(game.hands[seat])
        known |= _assign_faces(faces, before & after, dealt & hand)
        known |= _assign_faces(faces, before & ~after, dealt & ~hand)
        known |= _assign_faces(faces, after & ~before, hand & ~dealt)

    unknown, size, left = scratch(), 0, DECK & ~known
    while left:
        unknown[size] = first(left)
        size, left = size + 1, without_first(left)
    shuffle(unknown, size, branch(key, _FACES))
    for blank in range(52):
        if faces[blank] == _BLANK:
            size -= 1
            faces[blank] = unknown[size]

    for place in range(52):
        game.deck[place] = faces[game.deck[place]]
    for other in range(game.num_players):
        game.dealt[other] = _faces_of(faces, int(game.dealt[other]))
        game.hands[other] = _faces_of(faces, int(game.hands[other]))
    if game.phase != NAMING:
        game.dealt[seat], game.hands[seat] = dealt, hand

    if choosing_together(game):
        secret = int(game.in_hand) & ~int(game.waiting) & ~only(seat)
        game.coins = int(game.coins) & ~secret | branch(key, _COINS) & secret
