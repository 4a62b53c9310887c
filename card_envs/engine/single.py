"""A batch of one game, as the single environments and the terminal use it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from card_envs.engine import inputs, loops
from card_envs.engine.arguments import read_reset_options, refuse_batch_arguments, starts_in
from card_envs.engine.batch import Batch, Step
from card_envs.engine.locks import locked
from card_envs.engine.sim import LIVE
from card_envs.engine.starts import NO_ROWS
from card_envs.engine.threads import NO_GATE
from card_envs.engine.transcript import retell
from card_envs.errors import ResetNeededError


class BatchOfOne(Batch):
    """One game that stays over until it is reset, with a quicker step and a memory of it."""

    def __init__(self, game: str, illegal: str = "lenient", **options: Any) -> None:
        refuse_batch_arguments(options)
        super().__init__(game, 1, autoreset=False, copy=False, illegal=illegal, **options)
        self._start = self._states.copy()
        self._played: list[int] = []

    def _prepare(self) -> None:
        super()._prepare()
        self._action = np.zeros(1, np.int64)
        self._legal, self._ending = self._slots["legal"][0], self._slots["ending"]

    @locked
    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_played": self._played.copy()}

    def begin(self, seed: Any, options: Mapping[str, Any] | None) -> Step:
        deals, positions = starts_in([read_reset_options(options, stacklevel=5)])
        with self._lock:
            step = self.reset(None if seed is None else [seed], deals, positions=positions)
            self._start, self._played = self._states.copy(), []
            return step

    def play(self, action: Any) -> Step:
        action = inputs.read_action(action, self.num_actions)
        with self._lock:
            if self._ending.item() != LIVE or not self._dealt:
                self._require_deal()
                raise ResetNeededError("the game is over: call reset() before the next step")
            self._action[0] = action
            if not (self._legal.item(action // 52) >> (action % 52)) & 1:
                return self._play_masked(action)
            self._played.append(action)
            advance, outputs = self._entry_points.get(self._advance), self._reused
            if advance is None or outputs is None or self.journal:
                return self._run(loops.STEP, self._everyone, self._action)
            # What `_run` would do, without the calls that slow a step of one game.
            if self._remembers:
                self._make_room()
            state = self._states, self._slots, self._histories, self._blank
            moves = self._everyone, self._action, NO_ROWS
            advance(loops.STEP, *state, *moves, outputs.written, NO_GATE, 0, 1)
            return outputs.step

    def _play_masked(self, action: int) -> Step:
        self.meet_masked(action, 0)
        step = self._run(loops.STEP, self._everyone, self._action)
        if not self.game.solitaire:
            self._played.append(self._action.item())  # The loop has written its stand-in there.
        return step

    @locked
    def seen_by(self, seat: int) -> list[str]:
        self._require_deal()
        return retell(self, self._start, self._played, seat)
