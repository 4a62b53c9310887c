"""A batch of one game, as the single environments and the terminal use it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from card_envs.engine import inputs, loops
from card_envs.engine.batch import Batch, Step
from card_envs.engine.sim import LIVE
from card_envs.errors import InputError, InputTypeError, ResetNeededError

_BATCH_ARGUMENTS = ("seed", "num_threads", "autoreset", "copy", "final_observation", "num_envs")


def refuse_batch_arguments(options: Mapping[str, Any], allowed: tuple[str, ...] = ()) -> None:
    """An adapter hands its options on to a batch, but sets the batch's own arguments itself."""
    for name in _BATCH_ARGUMENTS:
        if name in options and name not in allowed:
            advice = "give it to reset()" if name == "seed" else "only make_batch takes it"
            raise InputError(f"unknown option {name!r}: {advice}")


class BatchOfOne(Batch):
    """One game that stays over until it is reset, with a quicker step and a memory of it."""

    def __init__(self, game: str, **options: Any) -> None:
        refuse_batch_arguments(options)
        super().__init__(game, 1, autoreset=False, **options)
        self._start = self._states.copy()
        self._played: list[int] = []

    def _prepare(self) -> None:
        super()._prepare()
        self._action = np.zeros(1, np.int64)
        self._legal = self._slots["legal"][0]

    def begin(self, seed: Any, options: Mapping[str, Any] | None) -> Step:
        """Start a game. Other keys in `options` pass, since checkers and wrappers send them."""
        if options is not None and not isinstance(options, Mapping):
            raise InputTypeError(f"reset's options are a dict, not {type(options).__name__}")
        deal = options.get("deal") if options else None
        step = self.reset(None if seed is None else [seed], None if deal is None else [deal])
        self._start, self._played = self._states.copy(), []
        return step

    def play(self, action: Any) -> Step:
        action = inputs.read_action(action, self.num_actions)
        if not (self._legal.item(action // 52) >> (action % 52)) & 1:
            self._require_deal()
            if self._slots["ending"][0] != LIVE:
                raise ResetNeededError("the game is over: call reset() before the next step")
            self.meet_masked(action, 0)
            if not self.game.solitaire:
                self._played.append(min(self.legal_moves(0).values()))
        else:
            self._played.append(action)
        self._action[0] = action
        return self._run(loops.STEP, self._everyone, self._action)

    def seen_by(self, seat: int) -> list[str]:
        self._require_deal()
        seat = int(inputs.read_seats(seat, 1, self.num_players)[0])
        notation = self.game.notation
        before = self.game.read_back(self._start)
        seen = notation.seen_at_deal(before[0], seat)
        for action in self._played:
            after = before.copy()
            loops.loops_for(self.game).replay(after, action)
            seen += notation.seen_in_move(before[0], action, after[0], seat)
            before = after
        return seen
