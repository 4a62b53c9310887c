"""Playing one world to its end, by a depth-first search over macro moves."""

from typing import NamedTuple

import numpy as np

from card_agents.agent.heuristic import action_of
from card_agents.games.klondike.advice import MOST_MACRO_MOVES, list_macro_moves
from card_agents.games.klondike.macro_moves import make, sim
from card_agents.games.klondike.weights import KlondikeWeights
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, count
from card_envs.games.klondike.state import STATE, Klondike, talon
from card_envs.games.klondike.view import OBSERVATION

DEEPEST = 160
_REMEMBERED = 1 << 13
_DEALT_OUT_OF_PLAY = 45


class Stack(NamedTuple):
    """The line that a playout is on. Level 0 is where it starts."""

    games: Array
    moves: Array  # Each level's rated moves, worst first.
    untried: Array  # How many of them are left. The one in progress lies just past those.
    tried: Array  # Salted fingerprints, each in the slot of its low bits.
    observation: Array


def new_stack() -> Stack:
    return Stack(
        np.zeros(DEEPEST + 1, STATE),
        np.zeros((DEEPEST + 1, MOST_MACRO_MOVES), np.int64),
        np.zeros(DEEPEST + 1, np.int64),
        np.zeros(_REMEMBERED, np.int64),
        np.zeros(OBSERVATION.size + LANES, np.int8),
    )


@routine
def sorted_moves(game: Klondike, weights: KlondikeWeights, observation: Array, moves: Array) -> int:
    """Write the sensible macro moves, rated by what the player sees, worst first."""
    sim.observe(game, 0, observation)
    size = list_macro_moves(observation, weights, moves)
    for done in range(1, size):
        place = done
        while place and moves[place - 1] > moves[place]:
            moves[place - 1], moves[place] = moves[place], moves[place - 1]
            place -= 1
    return size


@rule
def out_of_play(game: Klondike) -> int:
    """The cards that lie face down or in the talon. With none, the game is as good as won."""
    return count(game.face_down | talon(game))


@rule
def value_of(fewest_out_of_play: int, credit: float) -> float:
    """A win, and some credit for getting far, which steadies a mean of few playouts."""
    return (fewest_out_of_play == 0) + credit * (1 - fewest_out_of_play / _DEALT_OUT_OF_PLAY) ** 2


@routine
def play_out(stack: Stack, weights: KlondikeWeights, spare: int, salt: int) -> tuple[int, int]:
    """Search from level 0 until it wins, or has taken back more than `spare` moves.

    No move that showed a card is taken back, so it learns nothing by trying. Returns the fewest
    cards that were out of play, and the moves made.
    """
    games, moves, untried = stack.games, stack.moves, stack.untried
    fewest, level, made, floor = out_of_play(games[0]), 0, 0, 0
    untried[0] = sorted_moves(games[0], weights, stack.observation, moves[0])
    while fewest and made - level <= spare:
        if not untried[level] or level == DEEPEST:
            if level == floor:
                break
            level -= 1
            continue
        untried[level] -= 1
        games[level + 1] = games[level]
        game = games[level + 1]
        make(game, action_of(moves[level, untried[level]]))
        made += 1
        mark = sim.fingerprint(game) ^ salt
        if stack.tried[mark & _REMEMBERED - 1] != mark:
            stack.tried[mark & _REMEMBERED - 1] = mark
            if game.seen != games[level].seen:
                floor = level + 1
            level += 1
            fewest = min(fewest, out_of_play(game))
            untried[level] = sorted_moves(game, weights, stack.observation, moves[level])
    return fewest, made
