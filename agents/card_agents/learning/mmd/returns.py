"""What each move of a hand was worth to every seat."""

from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array, kernel

_POT_SIZES = 32
_PRIOR_HANDS = 20_000  # What is known of a position's value counts as so many hands.


class Played(NamedTuple):
    """The decisions of one hand at every table, in the order in which they were made."""

    tables: Array
    seats: Array
    inputs: Array
    hidden: Array
    legal: Array
    is_draw: Array
    policy: Array  # [decisions, moves]
    moves: Array
    ratios: Array  # The move's probability under the policy, over that with exploration.


class PositionValues:
    """What each position wins from a hand on, beyond an even share of the pot, in pots."""

    def __init__(self, players: int) -> None:
        self.table = np.zeros((_POT_SIZES, players))

    def of(self, pots: Array, positions: Array) -> Array:
        """[tables, seats], in antes."""
        values: Array = pots[:, None] * self.table.flat[self._cells(pots, positions)]
        return values

    def learn(self, pots: Array, positions: Array, returns: Array) -> None:
        cells, values = self._cells(pots, positions).ravel(), self.table.reshape(-1)
        errors = np.bincount(cells, returns.ravel() - values[cells], len(values))
        values += errors / (np.bincount(cells, minlength=len(values)) + _PRIOR_HANDS)

    def _cells(self, pots: Array, positions: Array) -> Array:
        doublings = np.log2(1 + pots).astype(np.int64).clip(max=_POT_SIZES - 1)
        cells: Array = doublings[:, None] * self.table.shape[1] + positions
        return cells


@kernel
def retrace(played: Played, values: Array, decay: float, returns: Array, targets: Array) -> None:
    """Go back from the hands' `returns` [tables, seats] to their starts, by Retrace.

    The critic's `values` [decisions, moves, seats] take out the luck of every player's choices.
    They and the `targets` [decisions, seats] count seats from the player to act.
    """
    players = returns.shape[1]
    for row in range(len(targets) - 1, -1, -1):
        # The critic cannot see what a draw brought, so nothing is cut short after one.
        trace = (1.0 if played.is_draw[row] else decay) * min(played.ratios[row], 1.0)
        for place in range(players):
            at = played.tables[row], (played.seats[row] + place) % players
            targets[row, place] = returns[at]
            value = trace * (returns[at] - values[row, played.moves[row], place])
            for move in range(values.shape[1]):
                value += played.policy[row, move] * values[row, move, place]
            returns[at] = value


@kernel
def importance_weights(played: Played, reach: Array, weights: Array) -> None:
    """Importance weights that undo the other seats' exploration. `reach` starts as ones."""
    for row in range(len(weights)):
        table, own = played.tables[row], played.seats[row]
        weights[row] = reach[table, own]
        for seat in range(reach.shape[1]):
            if seat != own:
                reach[table, seat] *= played.ratios[row]
