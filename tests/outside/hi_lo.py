"""A solitaire that is unlike ours: say whether each next card is higher, and win if all were right.

It has no part about cards, and only the score tells how the last guess went.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from card_envs import kit
from card_envs.kit import ONE, Array, Layout, Part, rule

SWITCH, TURN = range(2)


@dataclass(frozen=True, kw_only=True)
class Options(kit.Options):
    max_steps: int = kit.option(40, kit.Whole(1, 99), "the game ends there")
    no_repeat: bool = kit.option(True, kit.Flag(), "no position comes twice")
    guesses: int = kit.option(3, kit.Whole(1, 9), "in a game")


class HiLo(kit.State):
    deck: Annotated[Array, (np.int8, 52)]
    turned: kit.Int8
    says_higher: kit.Bool
    right: kit.Int64  # The guesses that were right, as bits.
    guesses: kit.Int8


STATE = kit.record(HiLo)


def action_layout(options):
    return Layout(Part("switch", ONE, "the guess"), Part("turn", ONE, "the next card"))


def observation_layout(options):
    return Layout(
        Part("guess", ONE, "the card's rank from the ace, negative for a guess of lower", 13, -13),
        Part("results", (options.guesses,), "1 for a right guess, -1 for a wrong one", 1, -1),
    )


@rule
def deal(game, deck, dealer):
    for place in range(52):
        game.deck[place] = deck[place]


@rule
def legal_moves(game):
    return (0b11 if game.turned < game.guesses else 0,)


@rule
def play(game, action):
    if action == SWITCH:
        game.says_higher = not game.says_higher
        return
    at = int(game.turned)
    if (kit.rank_of(game.deck[at + 1]) > kit.rank_of(game.deck[at])) == game.says_higher:
        game.right |= kit.only(at)
    game.turned += 1


@rule
def fingerprint(game):
    return kit.branch(int(game.turned), int(game.says_higher))


@rule
def score(game, seat):
    return 10.0 * (2 * kit.count(game.right) - int(game.turned))


@rule
def winners(game):
    return int(kit.count(game.right) == game.guesses)


@rule
def observe(game, seat, out):
    shown = min(int(game.turned), int(game.guesses) - 1)
    out[0] = (1 + kit.rank_of(game.deck[shown])) * (1 if game.says_higher else -1)
    for guess in range(shown):
        out[1 + guess] = 1 if kit.holds(game.right, guess) else -1


@rule
def resample_hidden(game, seat, key):
    unseen, hidden = kit.DECK, game.deck[int(game.turned) + 1 :]
    for place in range(int(game.turned) + 1):
        unseen &= ~kit.only(game.deck[place])
    for place in range(len(hidden)):
        hidden[place], unseen = kit.first(unseen), kit.without_first(unseen)
    kit.shuffle(hidden, len(hidden), key)
