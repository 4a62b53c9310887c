"""What single plays are worth by the heuristic's playouts, for a learner to be taught by."""

import numpy as np

from card_agents.players.klondike._playouts import Stack, make_play, new_stack, play_out, worth_of
from card_agents.players.klondike._weights import Weights, weights_for
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch
from card_envs.games.klondike.view import resample_hidden

_CREDIT = 0.5


@kernel
def _add_playouts(
    games: Array,
    owners: Array,
    plays: Array,
    stack: Stack,
    weights: Weights,
    guesses: int,
    worths: Array,
) -> None:
    trial = stack.games[0]
    for index in range(len(plays)):
        game = games[owners[index]]
        for guess in range(guesses):
            key = branch(branch(game.key, game.steps), guess)
            stack.games[0] = game
            resample_hidden(trial, 0, key)
            make_play(trial, plays[index])
            fewest, _ = play_out(stack, weights, 0, branch(key, index))
            worths[index] += worth_of(fewest, _CREDIT) / guesses


def worths_of_plays(games: Array, owners: Array, plays: Array, guesses: int) -> Array:
    """The mean worth of each play in its owner's record. A record's plays meet the same guesses."""
    worths, weights = np.zeros(len(plays)), weights_for(int(games["passes"][0]))
    _add_playouts(games, owners, plays, new_stack(), weights, guesses, worths)
    return worths
