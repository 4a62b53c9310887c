"""Dealing anew all that a seat of Fifty-Two cannot know."""

from card_envs.cards import DECK, CardSet, holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch, shuffle
from card_envs.compiled.primitives import cards_at, count, first, scratch
from card_envs.games.fifty_two.dealing import deal_hands, replace_cards
from card_envs.games.fifty_two.rules import choosing_together
from card_envs.games.fifty_two.state import NAMING, FiftyTwo, ended_in_showdown
from card_envs.games.shared.table import to_the_left

_FACES, _RESTOCK, _COINS = range(3)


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


@rule
def _shown(game: FiftyTwo, seat: int) -> CardSet:
    """The seat's hand, if the episode ended with its being shown."""
    return cards_at(game.shown_by, seat + 1) if ended_in_showdown(game) else 0


@rule
def _fits_showdown(game: FiftyTwo, seat: int, dealt: CardSet) -> bool:
    """Whether each shown hand has as many of the seat's blanks as it had of its `dealt` cards."""
    for other in range(game.num_players):
        shown = _shown(game, other)
        if shown and count(game.hands[other] & game.dealt[seat]) != count(shown & dealt):
            return False
    return True


@routine
def _assign_faces(faces: Array, blanks: CardSet, cards: CardSet, key: int) -> CardSet:
    """Give these blanks these cards' faces, in a random order. Returns the blanks."""
    order, size, left = scratch(), count(cards), blanks
    for index in range(size):
        order[index], cards = first(cards), without_first(cards)
    shuffle(order, size, branch(key, blanks))
    for index in range(size):
        faces[first(left)], left = order[index], without_first(left)
    return blanks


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
    if game.phase == NAMING:  # No hand has been seen yet.
        dealt = hand = 0
    restock = branch(key, _RESTOCK)
    while True:  # By rejection. Only a showdown after a new stock can refuse a replay.
        _replay_with_blanks(game, restock)
        if _fits_showdown(game, seat, dealt):
            break
        restock = branch(restock, -1)

    faces, key_of_faces = scratch(), branch(key, _FACES)
    own = int(game.dealt[seat]) if dealt else 0
    named = seen = 0  # The blanks that have a face, and those faces.
    for other in range(game.num_players):
        cards, blanks = _shown(game, other), int(game.hands[other])
        if other == seat and holds(game.in_hand, seat):
            cards = hand
        if cards:
            named |= _assign_faces(faces, blanks & own, cards & dealt, key_of_faces)
            named |= _assign_faces(faces, blanks & ~own, cards & ~dealt, key_of_faces)
            seen |= cards
    named |= _assign_faces(faces, own & ~named, dealt & ~seen, key_of_faces)
    _assign_faces(faces, DECK & ~named, DECK & ~seen & ~dealt, key_of_faces)

    for place in range(52):
        game.deck[place] = faces[game.deck[place]]
    for other in range(game.num_players):
        game.dealt[other] = _faces_of(faces, int(game.dealt[other]))
        game.hands[other] = _faces_of(faces, int(game.hands[other]))

    if choosing_together(game):
        secret = int(game.in_hand) & ~int(game.waiting) & ~only(seat)
        game.coins = int(game.coins) & ~secret | branch(key, _COINS) & secret
