"""Playing one guess at the hidden cards to its end, by a depth-first search over plays."""

from typing import NamedTuple

import numpy as np

from card_agents.players._rules_of_thumb import action_of
from card_agents.players.klondike._advice import MOST_PLAYS, list_plays
from card_agents.players.klondike._weights import Weights
from card_envs.cards import holds
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, count
from card_envs.games.klondike import rules, view
from card_envs.games.klondike.rules import DRAW, STATE, Klondike, talon, waste_top

DEEPEST = 160
_REMEMBERED = 1 << 13
_DEALT_OUT_OF_PLAY = 45


class Stack(NamedTuple):
    """The line that a playout is on. Level 0 is where it starts."""

    games: Array
    plays: Array  # Each level's rated plays, worst first.
    untried: Array  # How many of them are left. The one in progress lies just past those.
    tried: Array  # Salted fingerprints, each in the slot of its low bits.
    observation: Array


def new_stack() -> Stack:
    return Stack(
        np.zeros(DEEPEST + 1, STATE),
        np.zeros((DEEPEST + 1, MOST_PLAYS), np.int64),
        np.zeros(DEEPEST + 1, np.int64),
        np.zeros(_REMEMBERED, np.int64),
        np.zeros(view.OBSERVATION.size + LANES, np.int8),
    )


@rule
def next_action(game: Klondike, play: int) -> int:
    return DRAW if holds(talon(game) & ~waste_top(game), play % 52) else play


@routine
def make_play(game: Klondike, play: int) -> None:
    """It ends early if a draw sends a card home, since that may put its own card out of reach."""
    home = game.home
    while True:
        action = next_action(game, play)
        rules.play(game, action)
        if action == play or game.home != home:
            return


@routine
def sorted_plays(game: Klondike, weights: Weights, observation: Array, plays: Array) -> int:
    """Write the sensible plays, rated, worst first. They are chosen by what the player sees."""
    view.observe(game, 0, observation)
    size = list_plays(observation, weights, plays)
    for done in range(1, size):
        place = done
        while place and plays[place - 1] > plays[place]:
            plays[place - 1], plays[place] = plays[place], plays[place - 1]
            place -= 1
    return size


@rule
def out_of_play(game: Klondike) -> int:
    """The cards that lie face down or in the talon. With none, the game is as good as won."""
    return count(game.face_down | talon(game))


@rule
def worth_of(fewest_out_of_play: int, credit: float) -> float:
    """A win, and some credit for getting far, which steadies a mean of few playouts."""
    return (fewest_out_of_play == 0) + credit * (1 - fewest_out_of_play / _DEALT_OUT_OF_PLAY) ** 2


@routine
def play_out(stack: Stack, weights: Weights, spare: int, salt: int) -> tuple[int, int]:
    """Search from level 0 until it wins, or has taken back more than `spare` plays.

    No play that showed a card is taken back, so it learns nothing by trying. Returns the fewest
    cards that were out of play, and the plays made.
    """
    games, plays, untried = stack.games, stack.plays, stack.untried
    fewest, level, made, floor = out_of_play(games[0]), 0, 0, 0
    untried[0] = sorted_plays(games[0], weights, stack.observation, plays[0])
    while fewest and made - level <= spare:
        if not untried[level] or level == DEEPEST:
            if level == floor:
                break
            level -= 1
            continue
        untried[level] -= 1
        games[level + 1] = games[level]
        game = games[level + 1]
        make_play(game, action_of(plays[level, untried[level]]))
        made += 1
        mark = rules.fingerprint(game) ^ salt
        if stack.tried[mark & _REMEMBERED - 1] != mark:
            stack.tried[mark & _REMEMBERED - 1] = mark
            if game.seen != games[level].seen:
                floor = level + 1
            level += 1
            fewest = min(fewest, out_of_play(game))
            untried[level] = sorted_plays(game, weights, stack.observation, plays[level])
    return fewest, made
