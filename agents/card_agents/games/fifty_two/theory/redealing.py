"""Other cards that chance might as well have brought: for a whole deal, or for the draws."""

import numpy as np

from card_envs.cards import DECK, holds, only, without_first
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.chance import branch, shuffle, shuffle_deck
from card_envs.compiled.primitives import count, first, scratch, scratch_copy
from card_envs.games.fifty_two.actions import discarded_by
from card_envs.games.fifty_two.chips import matching_price
from card_envs.games.fifty_two.dealing import replace_cards, restock_key, thrown_away
from card_envs.games.fifty_two.options import MOST_DRAWN
from card_envs.games.fifty_two.state import FiftyTwo
from card_envs.games.shared.table import seats_with_best, to_the_left
from card_envs.poker import HAND_SIZE, hand_strength

_OTHER_DRAWS = 32


def branches(keys: Array | int, indexes: Array | int) -> Array:
    """`branch` for arrays."""
    keys, indexes = (np.array(each, np.int64) for each in np.broadcast_arrays(keys, indexes))
    _branch_each(keys, indexes)
    return keys


@kernel
def _branch_each(keys: Array, indexes: Array) -> None:
    for row in range(len(keys)):
        keys[row] = branch(keys[row], indexes[row])


def random_deals(keys: Array, players: int, max_draw: int) -> tuple[Array, Array]:
    """Each player's hand, and what each size of draw brings. Past six, players share those."""
    hands = np.empty((len(keys), players), np.int64)
    stocks = np.empty((*hands.shape, max_draw + 1), np.int64)
    _deal(keys, hands, stocks)
    return hands, stocks


@kernel
def _deal(keys: Array, hands: Array, stocks: Array) -> None:
    deck, players = scratch(), hands.shape[1]
    dealt = HAND_SIZE * players
    for row in range(len(hands)):
        shuffle_deck(deck, keys[row])
        for player in range(players):
            hands[row, player] = stocks[row, player, 0] = 0
            for place in range(HAND_SIZE):
                hands[row, player] |= only(deck[HAND_SIZE * player + place])
            for drawn in range(1, stocks.shape[2]):
                card = deck[dealt + (MOST_DRAWN * player + drawn) % (52 - dealt)]
                stocks[row, player, drawn] = stocks[row, player, drawn - 1] | only(card)


@rule
def _share_of_pot(game: FiftyTwo, seat: int) -> float:
    strengths = scratch()
    for other in range(game.num_players):
        if holds(game.in_hand, other):
            strengths[other] = hand_strength(game.hands[other], game.wild_ranks)
    takers = seats_with_best(strengths, int(game.in_hand))
    return holds(takers, seat) / count(takers)


@rule
def _draw_again(game: FiftyTwo, discards: Array, key: int) -> None:
    """The same discards, from a stock that is shuffled anew."""
    undealt, stock = DECK, scratch()
    for seat in range(game.num_players):
        game.hands[seat] = game.dealt[seat]
        undealt &= ~game.dealt[seat]
    size = count(undealt)
    for place in range(size):
        stock[place], undealt = first(undealt), without_first(undealt)
    shuffle(stock, size, branch(key, 0))
    game.top, game.drew, game.gathered = 52 - size, 0, 0
    for place in range(size):
        game.deck[52 - size + place] = stock[place]
    for position in range(game.num_players):
        seat = to_the_left(game, game.dealer, position + 1)
        if holds(game.in_hand, seat):
            replace_cards(game, seat, discards[seat], branch(key, 1))


@kernel
def luck_of_draws(games: Array, seats: Array, actions: Array, keys: Array, luck: Array) -> None:
    """At a hand's last draw: what all its draws bring a seat, less what others would on average.

    Nobody has seen a drawn card before discarding, so the discards would have been the same.
    """
    discards = scratch()
    for row in range(len(games)):
        game = scratch_copy(games[row])
        last = int(game.player)
        for seat in range(game.num_players):
            discards[seat] = thrown_away(game, seat)
        discards[last] = discarded_by(actions[row], game.hands[last], game.wild_ranks)
        replace_cards(game, last, discards[last], restock_key(game))
        share = _share_of_pot(game, seats[row])
        for other in range(_OTHER_DRAWS):
            _draw_again(game, discards, branch(keys[row], other))
            share -= _share_of_pot(game, seats[row]) / _OTHER_DRAWS
        luck[row] = share * (game.pot + matching_price(game))
