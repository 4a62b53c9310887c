"""The equilibrium of one hand over buckets: for two players, or for any number in one-shot Guts."""

import numpy as np

from card_agents.games.fifty_two import one_hand
from card_agents.games.fifty_two.buckets import buckets_of
from card_agents.games.fifty_two.spots import SpotPolicy, Spots
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.games.fifty_two.options import Options


class Player(SpotPolicy):
    """In a longer game it plays every hand as it would a first hand that is also the last."""

    relies_on = ("wilds", "betting", "max_raises", "declare", "max_draw", "match_cap")

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        super().__init__(game, options, seed)
        tree, strategies = one_hand.bucket_game(options).tree, one_hand.equilibrium(options)
        self._strategy = np.vstack(strategies)
        # Each line with the row of its first move. A line holds the player's position.
        self._lines, self._starts = np.array(
            sorted(
                (line, sum(tree.sizes[:player]) + choice.moves.start)
                for player, choices in enumerate(tree.choices)
                for line, choice in choices.items()
            )
        ).T

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        starts = self._starts[np.searchsorted(self._lines, spots.line)]
        sequences = starts[:, None] + np.cumsum(spots.legal, axis=1) - 1
        buckets = buckets_of(spots.percentile, spots.best_draw, self.options.max_draw)
        weights: Array = self._strategy[sequences, buckets[:, None]] * spots.legal
        return weights
