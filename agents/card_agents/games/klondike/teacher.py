"""The values of macro moves by the heuristic's playouts, for a learner to be taught by."""

import numpy as np

from card_agents.games.klondike.macro_moves import make
from card_agents.games.klondike.playouts import Stack, new_stack, play_out, value_of
from card_agents.games.klondike.weights import KlondikeWeights, weights_for
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch
from card_envs.games.klondike.view import resample_hidden

_CREDIT = 0.5
_PLAYOUTS_A_CALL = 1024  # Python hears Ctrl-C only between compiled calls.


@kernel
def _add_playouts(
    games: Array,
    owners: Array,
    moves: Array,
    stack: Stack,
    weights: KlondikeWeights,
    worlds: int,
    start: int,
    stop: int,
    values: Array,
) -> None:
    """The playouts are counted through all worlds of one move, and then of the next."""
    trial = stack.games[0]
    for playout in range(start, stop):
        index, world = divmod(playout, worlds)
        game = games[owners[index]]
        key = branch(branch(game.key, game.steps), world)
        stack.games[0] = game
        resample_hidden(trial, 0, key)
        make(trial, moves[index])
        fewest, _ = play_out(stack, weights, 0, branch(key, index))
        values[index] += value_of(fewest, _CREDIT) / worlds


def values_of_moves(games: Array, owners: Array, moves: Array, worlds: int) -> Array:
    """The mean value of each move in its owner's record. A record's moves meet the same worlds."""
    values, weights = np.zeros(len(moves)), weights_for(int(games["passes"][0]))
    stack, playouts = new_stack(), len(moves) * worlds
    for start in range(0, playouts, _PLAYOUTS_A_CALL):
        stop = min(start + _PLAYOUTS_A_CALL, playouts)
        _add_playouts(games, owners, moves, stack, weights, worlds, start, stop, values)
    return values
