"""One game at one moment. A moment never changes, so OpenSpiel's clones can share it."""

import functools
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.engine.batch import Batch, Snapshot, Step
from card_envs.engine.snapshot import with_features
from card_envs.games import Game
from card_envs.options import Options

_PAST_UNKNOWN = -1  # In place of the action that led to a moment.


@functools.lru_cache(maxsize=64)
def batch_for(game: Game, options: Options) -> Batch:
    """The one batch in which all moments under these options are played on."""
    return Batch(game.name, autoreset=False, copy=False, **options.as_dict())


class Moment:
    def __init__(
        self, batch: Batch, step: Step, before: "Moment | None" = None, action: int = 0
    ) -> None:
        self.snapshot, self.player = batch.snapshot(), int(step.player[0])
        self.is_over = bool(step.terminated[0] or step.truncated[0])
        self.legal: list[int] = [] if self.is_over else np.flatnonzero(step.action_mask[0]).tolist()
        self.rewards: Array = step.rewards[0].copy()
        self.returns: Array = self.rewards + (before.returns if before else 0)
        self._before, self._action = before, action
        self._accounts: dict[int, str] = {}  # By seat. Most moments are never asked for one.

    @classmethod
    def dealt(cls, game: Game, options: Options, seed: int) -> "Moment":
        batch = batch_for(game, options)
        with batch._lock:
            return cls(batch, batch.reset([seed]))

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Moment":
        """Its past is not known, so each seat's account starts from what it sees and remembers."""
        batch = batch_for(snapshot.game, snapshot.options)
        with batch._lock:
            moment = cls(batch, batch.restore(snapshot))
        moment._action = _PAST_UNKNOWN
        return moment

    def __deepcopy__(self, memo: Any) -> "Moment":
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Without the chain of earlier moments, which may be too long to pickle."""
        accounts = {seat: self.account(seat) for seat in range(len(self.returns))}
        return vars(self) | {"_before": None, "_accounts": accounts}

    @property
    def record(self) -> Any:
        return self.snapshot.records[0]

    def after(self, action: int) -> "Moment":
        batch = batch_for(self.snapshot.game, self.snapshot.options)
        with batch._lock:
            batch.restore(self.snapshot)
            return Moment(batch, batch.step([action]), self, action)

    def resampled(self, seat: int, seed: int) -> "Moment":
        """The seat keeps its account. The others' would tell of cards that they no longer hold."""
        batch = batch_for(self.snapshot.game, self.snapshot.options)
        with batch._lock:
            batch.restore(self.snapshot)
            world = Moment(batch, batch.resample_hidden(seat, seed), action=_PAST_UNKNOWN)
        world.rewards, world.returns = self.rewards, self.returns
        world._accounts[seat] = self.account(seat)
        return world

    def observation(self, seat: int) -> Array:
        return self._seen(self.snapshot, seat, with_history=False)

    def memory(self, seat: int) -> Array:
        """The `features` observation, and then the history where the game has one."""
        return self._seen(with_features(self.snapshot), seat, with_history=True)

    def account(self, seat: int) -> str:
        """All that the seat has seen, in order."""
        untold, moment = [], self
        while seat not in moment._accounts and moment._before:
            untold.append(moment)
            moment = moment._before
        lines = [moment._accounts.get(seat) or moment._opening(seat)]
        notation = self.snapshot.game.notation
        for later in reversed(untold):
            lines += notation.seen_in_move(moment.record, later._action, later.record, seat)
            moment = later
        self._accounts[seat] = "\n".join(lines)
        return self._accounts[seat]

    def _opening(self, seat: int) -> str:
        if self._action == _PAST_UNKNOWN:
            return f"player_{seat} knows {self.memory(seat).tobytes().hex()}"
        seen = self.snapshot.game.notation.seen_at_deal(self.record, seat)
        return "\n".join([f"player_{seat}", *seen])

    @staticmethod
    def _seen(snapshot: Snapshot, seat: int, with_history: bool) -> Array:
        batch = batch_for(snapshot.game, snapshot.options)
        with batch._lock:
            batch.restore(snapshot)
            parts = [batch.observe(seat)[0]]
            if with_history and snapshot.game.history_layout(snapshot.options):
                parts.append(batch.history(seat)[0])
        return np.concatenate(parts)
