"""How the cards move in a hand of Fifty-Two."""

from card_envs.cards import ALL_RANKS, CardSet, holds, only, without_first
from card_envs.compiled import routine, rule
from card_envs.compiled.chance import below, branch, shuffle, shuffle_deck
from card_envs.compiled.primitives import count, first, nth, scratch
from card_envs.games.fifty_two.options import MOST_WILDS
from card_envs.games.fifty_two.state import FiftyTwo
from card_envs.games.shared.table import to_the_left
from card_envs.poker import HAND_SIZE


@rule
def _deck_key(game: FiftyTwo) -> int:
    return branch(game.key, 2 * int(game.hands_played))


@rule
def restock_key(game: FiftyTwo) -> int:
    return branch(game.key, 2 * int(game.hands_played) + 1)


@rule
def shuffle_for_hand(game: FiftyTwo) -> None:
    shuffle_deck(game.deck, _deck_key(game))


@rule
def random_wilds(game: FiftyTwo) -> int:
    """Three different ranks, from branches of the deck's key that no shuffle has used."""
    ranks, unused = 0, 52 if game.hands_played else 0  # The first hand's deck is given.
    for named in range(MOST_WILDS):
        pick = below(branch(_deck_key(game), unused + named), 13 - named)
        ranks |= only(nth(ALL_RANKS & ~ranks, pick))
    return ranks


@routine
def deal_hands(game: FiftyTwo) -> None:
    """Deal from the whole deck, one card at a time from the dealer's left."""
    players = int(game.num_players)
    for place in range(players):
        hand = 0
        for turn in range(HAND_SIZE):
            hand |= only(game.deck[turn * players + place])
        seat = to_the_left(game, game.dealer, place + 1)
        game.dealt[seat] = game.hands[seat] = hand
    game.top = HAND_SIZE * players
    game.drew = game.gathered = 0


@rule
def thrown_away(game: FiftyTwo, seat: int) -> CardSet:
    """A seat's discards, or its whole hand if it has folded."""
    kept = int(game.hands[seat]) if holds(game.in_hand, seat) else 0
    return int(game.dealt[seat]) & ~kept


@routine
def _restock(game: FiftyTwo, key: int) -> None:
    """Shuffle the folded hands and the earlier players' discards into a new stock."""
    cards, size = scratch(), 0
    for seat in range(game.num_players):
        if holds((~game.in_hand | game.drew) & ~game.gathered, seat):
            game.gathered |= only(seat)
            left = thrown_away(game, seat)
            while left:
                cards[size] = first(left)
                size, left = size + 1, without_first(left)
    # Each new stock of a hand gathers from more seats than the last, so it has a key of its own.
    shuffle(cards, size, branch(key, count(game.gathered)))
    game.top = 52 - size
    for place in range(size):
        game.deck[52 - size + place] = cards[place]


@rule
def replace_cards(game: FiftyTwo, seat: int, discards: CardSet, key: int) -> None:
    """A seat's draw. `key` shuffles a new stock, should the old one run out."""
    hand = int(game.hands[seat]) & ~discards
    for _ in range(count(discards)):
        if game.top == 52:
            _restock(game, key)
        hand |= only(game.deck[game.top])
        game.top += 1
    game.hands[seat] = hand
    game.drew |= only(seat)
