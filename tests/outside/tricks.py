"""The table game of an earlier release's manual. It must keep working, so never edit it."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from card_envs import kit

HAND_SIZE, MOST_PLAYERS = 5, 4


@dataclass(frozen=True, kw_only=True)
class Options(kit.Options):
    num_players: int = kit.option(3, kit.Whole(2, MOST_PLAYERS), "the number of players")


class Tricks(kit.State):  # It inherits some fields, such as player and num_players.
    hands: Annotated[kit.Array, (np.int64, MOST_PLAYERS)]  # A card set for each seat.
    tricks: Annotated[kit.Array, (np.int8, MOST_PLAYERS)]  # How many each seat has won.
    played: kit.CardSet  # All cards played so far.
    in_trick: kit.CardSet  # The cards of the current trick.
    best_card: kit.Int8  # The card that is winning the current trick.
    best_seat: kit.Int8  # The seat that played it.


STATE = kit.record(Tricks)
ACTIONS = kit.Layout(kit.Part("play", kit.CARDS, "play the card"))
OBSERVATION = kit.Layout(
    kit.Part("hand", kit.CARDS, "the card is in your hand"),
    kit.Part("played", kit.CARDS, "the card has been played"),
    kit.Part("in_trick", kit.CARDS, "the card is in the current trick"),
    kit.Part("best", kit.CARDS, "the card is winning the current trick"),
    kit.Part("tricks", (MOST_PLAYERS,), "each player's tricks, yours first", high=HAND_SIZE),
)
AT = OBSERVATION.starts()  # AT.hand is the index at which the part "hand" starts.


def action_layout(options):
    return ACTIONS


def observation_layout(options):
    return OBSERVATION


@kit.rule
def deal(game, deck, dealer):
    players = int(game.num_players)
    for place in range(HAND_SIZE * players):
        game.hands[place % players] |= kit.only(deck[place])
    game.player = (dealer + 1) % players


@kit.rule
def legal_moves(game):
    # Any card of the hand may be played. When the hands are empty, the game is over.
    return (game.hands[game.player],)


@kit.rule
def play(game, action):
    card, seat, best = int(action), int(game.player), int(game.best_card)
    if game.in_trick == 0 or (card // 13 == best // 13 and card > best):
        game.best_card, game.best_seat = card, seat
    game.hands[seat] &= ~kit.only(card)
    game.played |= kit.only(card)
    game.in_trick |= kit.only(card)
    game.player = (seat + 1) % int(game.num_players)
    if kit.count(game.in_trick) == game.num_players:
        game.tricks[game.best_seat] += 1
        game.in_trick = 0
        game.player = game.best_seat


@kit.rule
def score(game, seat):
    # The seat's tricks minus the table's mean, so that the scores sum to zero.
    players = int(game.num_players)
    finished_tricks = kit.count(game.played) // players
    return int(game.tricks[seat]) - finished_tricks / players


@kit.rule
def winners(game):
    if game.hands[game.player] != 0:
        return 0  # The game is not over.
    most, seats = 0, 0
    for seat in range(game.num_players):
        most = max(most, int(game.tricks[seat]))
    for seat in range(game.num_players):
        if game.tricks[seat] == most:
            seats |= kit.only(seat)
    return seats


@kit.rule
def observe(game, seat, out):
    kit.write_cards(out, AT.hand, game.hands[seat])
    kit.write_cards(out, AT.played, game.played)
    kit.write_cards(out, AT.in_trick, game.in_trick)
    if game.in_trick != 0:
        out[AT.best + int(game.best_card)] = 1
    players = int(game.num_players)
    for places in range(players):  # Count from the observer, so that one policy fits all seats.
        out[AT.tricks + places] = game.tricks[(seat + places) % players]


@kit.rule
def resample_hidden(game, seat, key):
    # List the unseen cards by their numbers, so that their true places have no effect.
    unseen, size = kit.scratch(), 0
    for card in range(52):
        if not kit.holds(game.hands[seat] | game.played, card):
            unseen[size] = card
            size += 1
    kit.shuffle(unseen, size, key)
    # Give each other player as many cards as before. The rest count as not dealt.
    for other in range(game.num_players):
        if other != seat:
            held = kit.count(game.hands[other])
            game.hands[other] = 0
            for _ in range(held):
                size -= 1
                game.hands[other] |= kit.only(unseen[size])


def names(cards):
    return [kit.NAMES[card] for card in kit.members(cards)]


def scene(game, seat):
    rows = []
    for other in range(game.num_players):
        hand = names(game.hands[other])
        cards = kit.face_up(hand) if other == seat else kit.face_down(hand, shown=seat is None)
        label = f"player_{other} (won {game.tricks[other]})"
        y = 30 + 135 * other
        rows.append([kit.Pile(cards, x=40, y=y, spread=kit.Spread.ACROSS, room=300, label=label)])
    trick = kit.face_up(names(game.in_trick))
    rows.append([kit.Pile(trick, x=500, y=230, spread=kit.Spread.ACROSS, room=300, label="trick")])
    return kit.Scene(rows, notes=[f"player_{game.player} to play"])
