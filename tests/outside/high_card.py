"""A small table game from another package: three tricks, each won by the highest card."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from card_envs import kit


@dataclass(frozen=True, kw_only=True)
class Options(kit.Options):
    num_players: int = kit.option(3, kit.Whole(2, 4), "how many play")


class HighCard(kit.State):
    hands: Annotated[kit.Array, (np.int64, 4)]
    tricks: Annotated[kit.Array, (np.int8, 4)]
    played: kit.CardSet
    best: kit.Int8
    leader: kit.Int8


STATE = kit.record(HighCard)


def action_layout(options):
    return kit.Layout(kit.Part("play", kit.CARDS, "to the trick"))


def observation_layout(options):
    return kit.Layout(kit.Part("hand", kit.CARDS, "yours"), kit.Part("played", kit.CARDS, "gone"))


@kit.rule
def deal(game, deck, dealer):
    for place in range(3 * game.num_players):
        game.hands[place // 3] |= kit.only(deck[place])


@kit.rule
def legal_moves(game):
    return (game.hands[game.player],)


@kit.rule
def play(game, action):
    game.hands[game.player] &= ~kit.only(action)
    game.played |= kit.only(action)
    if game.player == 0 or action > game.best:
        game.best, game.leader = action, game.player
    game.player = (game.player + 1) % game.num_players
    game.tricks[game.leader] += game.player == 0


@kit.rule
def score(game, seat):
    return float(game.tricks[seat])


@kit.rule
def winners(game):
    return kit.only(game.leader) if game.tricks[game.leader] > 1 else 0


@kit.rule
def observe(game, seat, out):
    kit.write_cards(out, 0, game.hands[seat])
    kit.write_cards(out, 52, game.played)


@kit.rule
def resample_hidden(game, seat, key):
    cards, size = kit.scratch(), 0
    for card in range(52):
        if not kit.holds(game.played | game.hands[seat], card):
            cards[size], size = card, size + 1
    kit.shuffle(cards, size, key)
    for other in range(game.num_players):
        if other != seat:
            held, game.hands[other] = kit.count(game.hands[other]), 0
            for _ in range(held):
                size -= 1
                game.hands[other] |= kit.only(cards[size])
