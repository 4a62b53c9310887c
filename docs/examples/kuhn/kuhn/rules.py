"""Kuhn poker: one card each, and one round of betting."""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from card_envs import kit

MOST_PLAYERS, MOST_TURNS = 3, 5
KING = kit.NAMES.index("KS")  # The deck is this card and the `num_players` cards below it.
PASS, BET = 0, 1


@dataclass(frozen=True, kw_only=True)
class Options(kit.Options):
    num_players: int = kit.option(2, kit.Whole(2, MOST_PLAYERS), "the number of players")


class Kuhn(kit.State):  # It inherits some fields, such as player and num_players.
    cards: Annotated[kit.Array, (np.int8, MOST_PLAYERS)]  # Each seat's card.
    moves: Annotated[kit.Array, (np.int8, MOST_TURNS)]  # The action of each turn so far.
    turns: kit.Int8  # How many turns have been played.
    turns_left: kit.Int8
    bettors: kit.Int64  # The seats that have bet, as bits.


STATE = kit.record(Kuhn)
ACTIONS = kit.Layout(
    kit.Part("pass", kit.ONE, "check, or fold after a bet"),
    kit.Part("bet", kit.ONE, "bet one chip, or call a bet"),
)
OBSERVATION = kit.Layout(
    kit.Part("seat", (MOST_PLAYERS,), "your seat"),
    kit.Part("card", (MOST_PLAYERS + 1,), "your card: king, queen, jack or ten"),
    kit.Part("moves", (MOST_TURNS, 2), "for each turn so far: pass or bet"),
)
AT = OBSERVATION.starts()  # AT.card is the index at which the part "card" starts.


def action_layout(options):
    return ACTIONS


def observation_layout(options):
    return OBSERVATION


@kit.rule
def deal(game, deck, dealer):
    players, seat = int(game.num_players), 0
    for place in range(52):  # Skip the cards that this game does not use.
        if seat < players and KING - players <= deck[place] <= KING:
            game.cards[seat] = deck[place]
            seat += 1
    game.player, game.turns_left = 0, players


@kit.rule
def legal_moves(game):
    return (kit.only(PASS) | kit.only(BET) if game.turns_left else 0,)


@kit.rule
def play(game, action):
    if action == BET:
        if game.bettors == 0:  # Every other player must answer the first bet.
            game.turns_left = game.num_players
        game.bettors |= kit.only(game.player)
    game.moves[game.turns] = action
    game.turns += 1
    game.turns_left -= 1
    game.player = game.turns % game.num_players


@kit.rule
def winners(game):
    if game.turns_left:
        return 0
    best_card, best_seat = 0, 0
    for seat in range(game.num_players):
        has_folded = game.bettors != 0 and not kit.holds(game.bettors, seat)
        if not has_folded and game.cards[seat] > best_card:
            best_card, best_seat = int(game.cards[seat]), seat
    return kit.only(best_seat)


@kit.rule
def score(game, seat):
    if game.turns_left:
        return 0
    pot = int(game.num_players) + kit.count(game.bettors)
    paid = 2 if kit.holds(game.bettors, seat) else 1
    return (pot if kit.holds(winners(game), seat) else 0) - paid


@kit.rule
def observe(game, seat, out):
    out[AT.seat + seat] = 1
    out[AT.card + KING - int(game.cards[seat])] = 1
    for turn in range(game.turns):
        out[AT.moves + 2 * turn + int(game.moves[turn])] = 1


@kit.rule
def resample_hidden(game, seat, key):
    # List the unseen cards by their numbers, so that their true places have no effect.
    unseen, size = kit.scratch(), 0
    for card in range(KING - int(game.num_players), KING + 1):
        if card != game.cards[seat]:
            unseen[size] = card
            size += 1
    kit.shuffle(unseen, size, key)
    for other in range(game.num_players):
        if other != seat:
            size -= 1
            game.cards[other] = unseen[size]


# The rest is optional.


def is_zero_sum(options):
    return True


def return_bounds(options):
    return -2, 2 * (options.num_players - 1)


def longest_game(options):
    return 2 * options.num_players - 1


def all_deals(options):
    deck = range(KING - options.num_players, KING + 1)
    return itertools.permutations(deck, options.num_players)
