"""Keeping an agent out of loops in a game that runs without `no_repeat`.

The guard keeps a history like the engine's for each slot, with each position in the place of its
step count. An undo or a new game thus drops the later ones, and asking twice changes nothing.
"""

import functools
from collections.abc import Callable

import numpy as np

from card_envs import Batch
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch_copy
from card_envs.compiled.records import taken
from card_envs.engine.history import HEADER, last_visit, new_histories, remember, rewind
from card_envs.engine.sim import sim_for
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Options

_ONE_STAGE = 0


@functools.cache
def _loop_for(definition: Game) -> Callable[..., None]:
    sim = sim_for(definition)

    @kernel
    def keep_stalest(games: Array, slots: Array, histories: Array, masks: Array) -> None:
        for index in range(len(games)):
            game, history, mask = games[index], histories[slots[index]], masks[index]
            rewind(history, int(game.steps))
            remember(history, _ONE_STAGE, sim.fingerprint(game))
            stalest = int(game.steps)
            for action in range(len(mask)):
                if mask[action]:
                    # A move that shows a hidden card leads somewhere new, whichever card it shows.
                    trial = scratch_copy(game)
                    sim.play(trial, action)
                    when = last_visit(history, sim.fingerprint(trial))
                    if when < stalest:
                        stalest = when
                        for earlier in range(action):
                            mask[earlier] = 0
                    mask[action] = when == stalest

    return keep_stalest


def can_loop(options: Options) -> bool:
    return not getattr(options, "no_repeat", True)


class LoopGuard:
    """Masks what `no_repeat` would mask.

    Where only repeats remain it keeps the move to the position visited longest ago. That walks
    through all the positions in reach, and so comes upon any way on or out.
    """

    def __init__(self) -> None:
        self._histories = new_histories(0, 0)

    def allowed(self, batch: Batch, rows: Array, slots: Array, masks: Array) -> Array:
        """The masks of these games, less the moves that loop."""
        games, masks = taken(batch.records, rows), np.array(masks, np.int8)
        if masks.shape != (len(games), batch.num_actions):
            raise InputError(f"masks of the shape {masks.shape} do not fit the batch's games")
        self._make_room(int(slots.max(initial=0)) + 1, int(games["steps"].max(initial=0)) + 1)
        _loop_for(batch.game)(games, slots, self._histories, masks)
        return masks

    def _make_room(self, slots: int, positions: int) -> None:
        rows, width = self._histories.shape
        if slots > rows or HEADER + positions > width:
            wider = max(HEADER + 2 * positions - width, 0)
            self._histories = np.pad(self._histories, ((0, max(slots - rows, 0)), (0, wider)))
